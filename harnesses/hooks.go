package harnesses

import (
	"time"

	"osf/settings"
	"osf/templates"
)

// Hooks is how a harness tells `osf hook` about its chats. All use Claude Code's
// protocol, an event as JSON on stdin and a reply on stdout, but for the names of events.
type Hooks struct {
	// Prompt is the event of a user's message, and Idle that of the agent's last word on it.
	Prompt, Idle string
	// Attachments is the line with which it adds the files that a prompt names to that prompt, if it does.
	Attachments string
	// Notices is how the messages begin that it sends as prompts on its own account, if it does.
	Notices string
	// TimeUnit is that of an entry's timeout.
	TimeUnit time.Duration
	// Status is whether an entry can say what the user is waiting for.
	Status bool
}

// pluginHooks is what osf's own plugins send.
var pluginHooks = Hooks{Prompt: "prompt", Idle: "idle"}

// hookCommand goes before a harness's name.
const hookCommand = "osf hook event "

// ReviewLimit is the longest that one review of a chat's work may take.
const ReviewLimit = 15 * time.Minute

// addHooks appends osf's entries to the "hooks" of a JSON file.
func (in *Install) addHooks(path string) {
	if !in.Config.On(settings.ChatHooks) {
		return
	}
	type handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int64  `json:"timeout,omitempty"`
		Status  string `json:"statusMessage,omitempty"`
	}
	hooks := in.Harness.Hooks
	// Exit code 2 would block the prompt, and any other failure would be reported with each one.
	prompt := handler{Type: "command", Command: hookCommand + in.Harness.Name + " 2>/dev/null || true"}
	idle := prompt
	idle.Timeout = int64((ReviewLimit + time.Minute) / hooks.TimeUnit)
	if hooks.Status {
		idle.Status = "#workflow review"
	}
	in.element(path, []string{"hooks", hooks.Prompt}, templates.JSON(map[string][]handler{"hooks": {prompt}}))
	in.element(path, []string{"hooks", hooks.Idle}, templates.JSON(map[string][]handler{"hooks": {idle}}))
}

// addPlugin writes a plugin from a template, which may use the function that forwards an event to osf.
func (in *Install) addPlugin(relative, template string) {
	if in.Config.On(settings.ChatHooks) {
		in.file(relative, in.render(template, struct {
			Forward string
			Global  bool
		}{string(in.render("forward.ts", in.Harness.Name)), in.Site.Global}))
	}
}
