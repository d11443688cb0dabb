package main

import (
	"fmt"
	"strings"

	"osf/harnesses"
)

// scopeFlag is what a suggested command needs to reach site.
func scopeFlag(site harnesses.Site) string {
	if site.Global {
		return " --global"
	}
	return ""
}

func place(site harnesses.Site) string {
	if site.Global {
		return "your home folder"
	}
	return site.GlobalSite().Show(site.Root)
}

func where(site harnesses.Site) string { return "in " + place(site) }

func list(items []string) string { return strings.Join(items, ", ") }

func aside(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func conflictsWaiting(n int) string {
	if n == 1 {
		return "1 conflict waits"
	}
	return fmt.Sprintf("%d conflicts wait", n)
}
