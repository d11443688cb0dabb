//go:build harness

package main

import (
	"testing"

	"osf/harnesses/harnesstest"
)

// BenchmarkRealRequestGrowth shows what a default install adds to the first request of a chat.
func BenchmarkRealRequestGrowth(b *testing.B) {
	for _, row := range conformanceRows {
		b.Run(row.ID, func(b *testing.B) {
			for b.Loop() {
				box := harnesstest.New(b, row.Harness)
				box.Prompt(row.Harness, "BEFORE", row.flags...).OK()
				box.EndProcesses()
				box.Run("osf", "--project", "--harness", row.Harness.Name).OK()
				if row.afterInstall != nil {
					row.afterInstall(box)
				}
				box.AwaitMCP(row.Harness, "osf")
				box.Prompt(row.Harness, "BEHIND", row.flags...).OK()
				before, after := box.Model.Request("BEFORE", 0), box.Model.Request("BEHIND", 0)
				b.ReportMetric(float64(len(before.Body)), "bytes-before")
				b.ReportMetric(float64(len(after.Body)-len(before.Body)), "bytes-added")
				b.ReportMetric(float64(len(after.Tools)-len(before.Tools)), "tools-added")
			}
		})
	}
}
