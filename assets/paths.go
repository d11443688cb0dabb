package assets

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// pathSet holds a pack's paths by their lower-case form. What a pack installs is
// committed, so each must be one that macOS and Windows can check out beside the others.
type pathSet map[string]string

// add takes a path whose parents have been added.
func (s pathSet) add(name string) error {
	folded := strings.ToLower(name)
	if !windowsAllows(path.Base(folded)) {
		return fmt.Errorf("%q is not a name that every system allows; rename it", name)
	}
	if other, taken := s[folded]; taken {
		return fmt.Errorf("%s and %s differ only in letter case, which macOS and Windows ignore; rename one", other, name)
	}
	s[folded] = name
	return nil
}

// windowsAllows reports whether Windows can have a file of this lower-case name.
func windowsAllows(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	isPort := len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") && '1' <= stem[3] && stem[3] <= '9'
	isDevice := isPort || slices.Contains([]string{"con", "prn", "aux", "nul"}, stem)
	forbidden := func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"\|?*`, r) }
	return !isDevice && !strings.ContainsFunc(name, forbidden) && strings.TrimRight(name, ". ") == name
}
