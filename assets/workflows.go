package assets

import (
	"embed"
	"io/fs"
)

//go:embed workflows
var workflows embed.FS

// Workflows returns the bundled workflow files. They run from here and are never installed.
func Workflows() fs.FS {
	// Sub fails only for a malformed name.
	files, _ := fs.Sub(workflows, "workflows")
	return files
}
