package git

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// walkFiles describes a folder on a machine without git, where nothing is ignored.
func walkFiles(dir string) ([]file, error) {
	var files []file
	tree := os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		var content string
		switch {
		case err != nil:
			return err
		// Closing the store's file would drop the locks that this process holds on it.
		case entry.IsDir() && (entry.Name() == ".git" || isRuntimeState(path+"/")):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			content, err = fs.ReadLink(tree, path)
			content = fmt.Sprintf("link %q", content)
		case entry.Type().IsRegular():
			content, err = hashFile(tree, path)
		default:
			return nil
		}
		files = append(files, file{path, content})
		return err
	})
	return files, err
}

func hashFile(tree fs.FS, path string) (string, error) {
	f, err := tree.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return fmt.Sprintf("%o %x", info.Mode()&0o100, hash.Sum(nil)), err
}
