package agent

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// LimitPrefix starts the names of the variables that set the time limits, unless a Config has its own.
const LimitPrefix = "OSF_AGENT_"

// A limit is how long the driver waits for one kind of thing.
type limit struct {
	after    time.Duration
	variable string
	// exceeded completes "the harness ...", given the duration.
	exceeded string
}

type limits struct{ ready, command, idle limit }

func readLimits(getenv func(string) string, prefix string) (limits, error) {
	l := limits{
		ready:   limit{30 * time.Second, prefix + "READY_TIMEOUT_SECONDS", "was not ready within %v"},
		command: limit{5 * time.Minute, prefix + "COMMAND_TIMEOUT_SECONDS", "did not answer a command within %v"},
		idle:    limit{30 * time.Minute, prefix + "PROMPT_IDLE_TIMEOUT_SECONDS", "was silent for %v"},
	}
	for _, each := range []*limit{&l.ready, &l.command, &l.idle} {
		text := strings.TrimSpace(getenv(each.variable))
		if text == "" {
			continue
		}
		seconds, err := strconv.ParseUint(text, 10, 32)
		if err != nil || seconds == 0 {
			return l, fmt.Errorf("%s is %q; set it to a positive whole number of seconds", each.variable, text)
		}
		each.after = time.Duration(seconds) * time.Second
	}
	return l, nil
}

func (l limit) err(harness string) error {
	return fmt.Errorf("timed out: %s %s; to wait longer, raise %s", harness, fmt.Sprintf(l.exceeded, l.after), l.variable)
}
