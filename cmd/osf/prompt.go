package main

import (
	"bufio"
	"context"
	"strings"
)

// confirm asks a question whose safe answer is no. Anything but a yes cancels.
func (a *app) confirm(ctx context.Context, question string) error {
	a.warnf("%s [y/N] ", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		a.warnf("\n")
	case said := <-answer:
		if said == "y" || said == "yes" {
			return nil
		}
	}
	return context.Canceled
}
