package settings

import (
	"fmt"
	"slices"
	"strings"
)

const (
	reviewAgentKey = "reviewAgent"
	maxReviewsKey  = "maxReviews"

	defaultReviewAgent = "reviewer"
	defaultMaxReviews  = 2
)

// Review is how a prompt with #workflow is reviewed.
type Review struct {
	// Agent is a role of the pack.
	Agent string
	// Max is how many reviews of one prompt may find gaps.
	Max int

	// file and line are where the user named the agent, if they did.
	file string
	line int
}

func (v *Review) readAgent(r *reader, n node) {
	role := strings.TrimPrefix(Normalize(n.Str), "osf-")
	if role == "" {
		r.report(n, n.name()+" must be the name of a role", fmt.Sprintf("the default is %q", defaultReviewAgent))
		return
	}
	v.Agent, v.file, v.line = role, r.file, r.doc.Line(n.path)
}

// Check reports a chosen agent that is not among roles, which are known only once the packs are loaded.
func (v Review) Check(roles []string) Problems {
	if v.file == "" || slices.Contains(roles, v.Agent) {
		return nil
	}
	return Problems{{File: v.file, Line: v.line, Message: fmt.Sprintf("unknown role %q in %s", v.Agent, reviewAgentKey), Fix: Suggest(v.Agent, roles)}}
}
