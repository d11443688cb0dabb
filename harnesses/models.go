package harnesses

// ModelList is how a harness is asked for its models.
type ModelList struct {
	// Args make its program print one model per line, the id first.
	Args []string
}
