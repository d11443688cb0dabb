package installer

import (
	"bytes"
	"slices"

	"osf/harnesses/configfile"
)

// A host is a file that holds units of ours and, perhaps, text of the user's.

// dismantleHosts takes out the brackets that were added for units which are now gone.
func (b *builder) dismantleHosts() error {
	for _, r := range b.old.sorted() {
		if r.Kind != hostKind || b.wanted[r.id()] {
			continue
		}
		s, err := b.slot(r)
		if err != nil {
			return err
		}
		if s.file.after.shape == absent {
			r.Scaffolds = nil
		}
		if len(r.Scaffolds) > 0 {
			doc, err := b.Config(s.file.path)
			if err != nil {
				return err
			}
			r.Scaffolds = doc.Dismantle(r.Scaffolds)
			s.file.after = s.file.after.withData(doc.Bytes())
		}
		b.new.put(r)
	}
	return nil
}

// closeHosts records what each host needed, and removes those that osf made and that are empty again.
func (b *builder) closeHosts() {
	inUse := map[string]bool{}
	for _, r := range b.new.records {
		if r.isUnit() {
			inUse[r.Path] = true
		}
	}
	for _, f := range b.order {
		if !f.shared || f == b.plan.lock || f == b.plan.bases {
			continue
		}
		host := record{Kind: hostKind, Path: b.site.Show(f.path)}
		if kept, ok := b.new.records[host.id()]; ok {
			host = kept
		}
		delete(b.new.records, host.id())
		host.Created = host.Created || f.before.shape == absent
		if f.doc != nil {
			host.Scaffolds = joinScaffolds(host.Scaffolds, f.doc.Scaffolds())
		}
		switch {
		case inUse[host.Path] && (host.Created || len(host.Scaffolds) > 0):
			slices.SortFunc(host.Scaffolds, func(a, b configfile.Scaffold) int { return slices.Compare(a.Path, b.Path) })
			b.new.put(host)
		case inUse[host.Path] || !host.Created || f.after.shape == absent:
		case len(bytes.TrimSpace(f.after.text())) == 0 && f.link == "":
			f.after = snapshot{}
		case !slices.ContainsFunc(b.plan.With(Left), func(c Change) bool { return c.Path == host.Path }):
			b.report(host, Change{Action: Left, Note: "it holds text that is not osf's"})
		}
	}
}
