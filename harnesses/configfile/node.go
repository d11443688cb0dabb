package configfile

import (
	"bytes"
	"slices"
	"strconv"
)

type kind uint8

const (
	scalar kind = iota
	object
	array
)

// A node is a value of any format and its place in the source.
type node struct {
	key   string
	start int // of the key, or of an array's element
	value int
	end   int

	// json is a scalar as JSON. For a JSONC container it is the source, until that is edited.
	json    []byte
	members []*node
	index   map[string]*node // only for large objects

	kind       kind
	folded     bool // a JSONC container whose members have not been read from json yet
	bracketed  bool // the members stand between brackets, separated by commas
	implied    bool // a TOML table that exists only through its members
	dotted     bool // implied by dotted keys rather than by headers
	shared     bool // a YAML anchor, alias or merge: an edit here would show elsewhere too
	repeats    bool // an earlier member has the same key
	hasRepeats bool
}

// children lists the members as written, duplicates included.
func (n *node) children() []*node {
	n.unfold(1)
	return n.members
}

// add appends a member.
func (n *node) add(m *node) {
	const indexFrom = 12
	if n.kind == object && n.member(m.key) != nil {
		m.repeats, n.hasRepeats = true, true
	}
	n.members = append(n.members, m)
	switch {
	case n.index != nil:
		n.index[m.key] = m
	case n.kind == object && len(n.members) >= indexFrom:
		n.index = make(map[string]*node, 2*indexFrom)
		for _, m := range n.members {
			n.index[m.key] = m
		}
	}
}

// member finds the last member with a key, or an array's element by decimal index.
func (n *node) member(key string) *node {
	members := n.children()
	if n.kind == array {
		if i, err := strconv.ParseUint(key, 10, 31); err == nil && int(i) < len(members) {
			return members[i]
		}
		return nil
	}
	if n.index != nil {
		return n.index[key]
	}
	for _, m := range slices.Backward(members) {
		if m.key == key {
			return m
		}
	}
	return nil
}

// distinct lists the members as JavaScript sees them: a repeated key has its first place and last value.
func (n *node) distinct() []*node {
	members := n.children()
	if !n.hasRepeats {
		return members
	}
	var distinct []*node
	for _, m := range members {
		if !m.repeats {
			distinct = append(distinct, n.member(m.key))
		}
	}
	return distinct
}

// trail lists n and the nodes along p, as far as they exist.
func (n *node) trail(p Path) trail {
	nodes := append(make(trail, 0, len(p)+1), n)
	for _, key := range p {
		if n = n.member(key); n == nil {
			break
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// find returns the node at p, or nil.
func (n *node) find(p Path) *node {
	for _, key := range p {
		if n = n.member(key); n == nil {
			break
		}
	}
	return n
}

// A trail is a node with its ancestors, the root first.
type trail []*node

func (t trail) last() *node         { return t[len(t)-1] }
func (t trail) up() trail           { return t[:len(t)-1] }
func (t trail) reaches(p Path) bool { return len(t) > len(p) }

// swapped is a copy of the container in which next takes the place of old.
// A nil old appends, and a nil next removes.
func (n *node) swapped(old, next *node) *node {
	result := &node{kind: n.kind, key: n.key}
	for _, m := range append(slices.Clip(n.children()), nil) {
		if m == old {
			m = next
		}
		if m != nil {
			result.add(m)
		}
	}
	return result
}

// shift moves every offset from the given one on, except inside the edited node.
func (n *node) shift(from, by int, edited *node) {
	if n == edited || n.end < from {
		return
	}
	if n.start >= from {
		n.start += by
		n.value += by
	}
	n.end += by
	for _, m := range n.members {
		m.shift(from, by, edited)
	}
}

// equal compares meanings.
func equal(a, b *node) bool {
	switch {
	case a.kind != b.kind:
		return false
	case a.json != nil && bytes.Equal(a.json, b.json):
		return true
	case a.kind == scalar:
		return bytes.Equal(canonicalScalar(a.json), canonicalScalar(b.json))
	case a.kind == array:
		return slices.EqualFunc(a.children(), b.children(), equal)
	}
	members := a.distinct()
	return len(members) == len(b.distinct()) && !slices.ContainsFunc(members, func(m *node) bool {
		other := b.member(m.key)
		return other == nil || !equal(m, other)
	})
}

// segment is the path segment of the i-th member.
func (n *node) segment(i int) string {
	if n.kind == array {
		return strconv.Itoa(i)
	}
	return n.members[i].key
}
