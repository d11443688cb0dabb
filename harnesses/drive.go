package harnesses

// Drive is how osf runs a harness as an agent.
type Drive struct{}

var (
	opencodeDrive = Drive{}
	mimoDrive     = Drive{}
)
