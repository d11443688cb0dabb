package mcp

import (
	"context"
	"encoding/json"

	"osf/workflow/flow"
)

const (
	stringSchema  = `{"type":"string"}`
	stringsSchema = `{"type":"array","items":{"type":"string"}}`
	verdictSchema = `{"type":"string","enum":["passed","failed"]}`
	depthSchema   = `{"type":"string","enum":["detailed","broad"]}`

	planSchema = `{"type":"object","required":["summary","overview","features"],"properties":{
		"summary":` + stringSchema + `,
		"overview":` + stringSchema + `,
		"requirements":` + stringsSchema + `,
		"decisions":` + stringsSchema + `,
		"finalReviewPolicy":` + depthSchema + `,
		"features":{"type":"array","items":{"type":"object","required":["id","title","summary","validation"],"properties":{
			"id":{"type":"string","description":"kebab-case"},
			"title":` + stringSchema + `,
			"summary":` + stringSchema + `,
			"targets":` + stringsSchema + `,
			"validation":{"type":"array","items":{"type":"string"},"description":"One-line shell commands that must pass"},
			"dependsOn":` + stringsSchema + `}}}}}`

	reviewProperties = `
		"status":` + verdictSchema + `,
		"summary":` + stringSchema + `,
		"blockingFindings":{"type":"array","items":{"type":"object","properties":{"summary":` + stringSchema + `}}}`

	reportSchema = `{"type":"object","required":["status","featureId","summary"],"properties":{
		"status":{"type":"string","enum":["ok","needs_input"]},
		"featureId":` + stringSchema + `,
		"summary":` + stringSchema + `,
		"artifactsChanged":{"type":"array","items":{"type":"object","properties":{"path":` + stringSchema + `}}},
		"validationRun":{"type":"array","items":{"type":"object","required":["command","status","summary"],"properties":{
			"command":` + stringSchema + `,
			"status":` + verdictSchema + `,
			"summary":` + stringSchema + `}}},
		"validationScope":{"type":"string","enum":["targeted","broad"]},
		"featureReview":{"type":"object","required":["status","summary"],"properties":{` + reviewProperties + `}},
		"finalReview":{"type":"object","required":["status","summary","reviewDepth"],"properties":{` + reviewProperties + `,
			"reviewDepth":` + depthSchema + `}},
		"outcome":{"type":"object","properties":{
			"kind":{"type":"string","enum":["completed","needs_input","blocked","replan_required"]},
			"summary":` + stringSchema + `,
			"resolutionHint":` + stringSchema + `}}}}`
)

func flowTools() []tool {
	return []tool{{
		name:        "flow_status",
		description: "Read the gated session's plan, progress and next action.",
		schema:      `{"type":"object","properties":{}}`,
		readOnly:    true,
		call:        flowStatus,
	}, {
		name:        "flow_plan_save",
		description: "Start a gated session, or replace its draft plan.",
		schema:      `{"type":"object","properties":{"goal":` + stringSchema + `,"plan":` + planSchema + `}}`,
		harmless:    true,
		call:        flowCall[flow.SavePlan],
	}, {
		name:        "flow_plan_approve",
		description: "Ask the user to approve the plan and let osf run its commands. The plan is then fixed.",
		schema:      `{"type":"object","required":["commands"],"properties":{"commands":{"type":"string","description":"session.approvalCommands, unchanged"}}}`,
		question:    approvalQuestion,
		fallback:    "osf flow approve",
		call:        flowCall[flow.Approve],
	}, {
		name:        "flow_run_start",
		description: "Start a feature; by default the next one.",
		schema:      `{"type":"object","properties":{"featureId":` + stringSchema + `}}`,
		harmless:    true,
		call:        flowCall[flow.Start],
	}, {
		name:        "flow_feature_complete",
		description: "Report on the active feature. ok needs a pass of `osf flow check` after the last edit; needs_input needs outcome.",
		schema:      reportSchema,
		harmless:    true,
		call:        flowCall[flow.Complete],
	}, {
		name:        "flow_feature_reset",
		description: "Make a feature and its dependents pending again.",
		schema:      `{"type":"object","required":["featureId"],"properties":{"featureId":` + stringSchema + `}}`,
		harmless:    true,
		call:        flowCall[flow.Reset],
	}, {
		name:        "flow_session_close",
		description: "Archive the session.",
		schema:      `{"type":"object","required":["kind"],"properties":{"kind":{"type":"string","enum":["completed","deferred","abandoned"]},"summary":` + stringSchema + `}}`,
		harmless:    true,
		call:        flowCall[flow.Close],
	}}
}

func (p *project) workspace() flow.Workspace { return flow.Workspace{Dir: p.dir, Store: p.store} }

func approvalQuestion(input json.RawMessage) string {
	approval, _ := decode[flow.Approve](input) // The call itself refuses a bad input.
	return "Approve the plan, and let osf run these commands?\n" + approval.Commands
}

func flowStatus(ctx context.Context, p *project, input json.RawMessage) (any, bool, error) {
	if _, err := decode[struct{}](input); err != nil {
		return flow.Invalid(err).Reply(), true, nil
	}
	situation, err := p.workspace().Status(ctx)
	return situation.Reply(), false, err
}

func flowCall[C flow.Call](ctx context.Context, p *project, input json.RawMessage) (any, bool, error) {
	call, err := decode[C](input)
	if err != nil {
		return flow.Invalid(err).Reply(), true, nil
	}
	reply, err := p.workspace().Do(ctx, call)
	return reply, reply.Status != flow.OK, err
}
