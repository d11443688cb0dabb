package harnesses

// Rules is what a harness accepts, and how it is asked what it loaded.
type Rules struct{}
