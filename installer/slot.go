package installer

import (
	"osf/harnesses"
	"osf/harnesses/configfile"
)

// slot is the spot that one unit takes in a file. It hides how the kinds of unit differ.
type slot struct {
	record
	file *file
}

// slot opens the file that r names.
func (d *disk) slot(r record) (slot, error) {
	path := d.site.Resolve(r.Path)
	open := d.shared
	if r.Kind == harnesses.File || r.Kind == harnesses.Link {
		open = d.owned
	}
	f, err := open(path)
	if err == nil && isJSON(r.Kind) {
		_, err = d.Config(path)
	}
	return slot{r, f}, err
}

func isJSON(kind harnesses.Kind) bool { return kind == harnesses.Entry || kind == harnesses.Element }

// hashAs hashes content so that spacing in JSON, and line endings in text, make no difference.
func hashAs(kind harnesses.Kind, content []byte) string {
	if isJSON(kind) {
		return hashOf(configfile.Canonical(content))
	}
	return hashOf(plain(content))
}

const blockedNote = "a link or a folder of yours stands here"

// blocked reports that something stands here which osf can neither compare nor back up.
func (s slot) blocked() bool {
	there := s.file.after.shape
	return there == other || there == symlink && s.Kind != harnesses.Link
}

func (s slot) read() (content []byte, found bool, err error) {
	switch s.Kind {
	case harnesses.Entry:
		value := s.file.doc.Get(s.Key)
		return []byte(value.Raw), value.Exists(), nil
	case harnesses.Element:
		if list := s.file.doc.Get(s.Key); list.IsArray() {
			for _, element := range list.Array() {
				if hashAs(s.Kind, []byte(element.Raw)) == s.Hash {
					return []byte(element.Raw), true, nil
				}
			}
		}
		return nil, false, nil
	case harnesses.Block:
		return configfile.Block(s.file.after.data)
	default:
		return s.file.after.text(), s.file.after.shape != absent, nil
	}
}

func (s slot) write(content []byte) error {
	f := s.file
	switch s.Kind {
	case harnesses.Entry:
		return s.edited(f.doc.Set(s.Key, content))
	case harnesses.Element:
		return s.edited(f.doc.Append(s.Key, content))
	case harnesses.Block:
		text, err := configfile.SetBlock(f.after.data, content)
		f.after = f.after.withData(text)
		return err
	case harnesses.Link:
		f.after = snapshot{shape: symlink, data: content}
	default:
		f.after = f.after.withText(content)
	}
	return nil
}

// remove takes out the unit, whose content is given.
func (s slot) remove(content []byte) error {
	f := s.file
	switch s.Kind {
	case harnesses.Entry:
		return s.edited(f.doc.Delete(s.Key))
	case harnesses.Element:
		return s.edited(f.doc.Remove(s.Key, content))
	case harnesses.Block:
		text, err := configfile.DeleteBlock(f.after.data)
		f.after = f.after.withData(text)
		return err
	default:
		f.after = snapshot{}
		return nil
	}
}

// putBack gives the slot what it held in original, an earlier state of its file.
func (s slot) putBack(original snapshot) error {
	switch s.Kind {
	case harnesses.Entry:
		doc, err := configfile.Parse(configfile.FormatOf(s.Path), original.data)
		if err != nil {
			return err
		}
		return s.edited(s.file.doc.Restore(s.Key, doc))
	case harnesses.Block:
		body, _, err := configfile.Block(original.data)
		if err != nil {
			return err
		}
		return s.write(body)
	default:
		s.file.after, s.file.holdsUserText = original, true
		return nil
	}
}

// edited carries an edit of the parsed document over to the file.
func (s slot) edited(err error) error {
	s.file.after = s.file.after.withData(s.file.doc.Bytes())
	return err
}

func (s slot) merge(base, mine, theirs []byte) ([]byte, bool) {
	switch s.Kind {
	case harnesses.Entry:
		return mergeJSON(base, mine, theirs)
	case harnesses.Link:
		return nil, false
	default:
		merged, clean := mergeText(plain(base), mine, plain(theirs))
		return merged, clean && (parses(s.Path, merged) || !parses(s.Path, mine))
	}
}
