package main

import (
	"bufio"
	"context"
	"strings"
)

// ask returns the line that is typed after a prompt. Ctrl-C and Ctrl-D cancel.
func (a *app) ask(ctx context.Context, prompt string) (string, error) {
	a.warnf("%s", prompt)
	typed := make(chan string, 1)
	go func() {
		defer close(typed)
		if line, err := bufio.NewReader(a.stdin).ReadString('\n'); err == nil || line != "" {
			typed <- strings.TrimSpace(line)
		}
	}()
	select {
	case line, ok := <-typed:
		if ok {
			return line, nil
		}
	case <-ctx.Done():
	}
	a.warnf("\n")
	return "", context.Canceled
}

// confirm asks a question whose safe answer is no. Anything but a yes cancels.
func (a *app) confirm(ctx context.Context, question string) error {
	said, err := a.ask(ctx, question+" [y/N] ")
	if err == nil && !strings.EqualFold(said, "y") && !strings.EqualFold(said, "yes") {
		return context.Canceled
	}
	return err
}
