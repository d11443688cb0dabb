package board

import (
	"context"

	"osf/workflow/engine"
	"osf/workflow/git"
	"osf/workflow/review"
)

// The pack's roles that do the board's work. The planner and the reviewer can only read.
const (
	plannerRole  = "researcher"
	coderRole    = "coder"
	reviewerRole = review.Role
)

// The nodes of a task's graph.
const (
	prepareNode   = "prepare"
	planNode      = "plan"
	releaseNode   = "release"
	approvalNode  = "approval"
	implementNode = "implement"
	inspectNode   = "inspect"
	reviewNode    = "review"
	fixNode       = "fix"
	stuckNode     = "stuck"

	workersNode   = "workers"
	tallyNode     = "tally"
	reviewersNode = "reviewers"
	decideNode    = "decide"
	chooseNode    = "choose"
	adoptNode     = "adopt"
	applyNode     = "apply"
	verifyNode    = "verify"

	commitNode  = "commit"
	mergeNode   = "merge"
	resolveNode = "resolve"
	finishNode  = "finish"
)

// A builder adds a job's nodes to a graph.
type builder struct {
	*engine.Graph
	job *job
}

// graph returns what a card goes through. The card holds all that its nodes need, so a person can
// send it to any of them.
func (j *job) graph() *engine.Graph {
	c := j.card()
	g := builder{job: j, Graph: &engine.Graph{
		Name: c.Name, Start: prepareNode, Nodes: map[string]engine.Node{},
		MaxSteps: 3*c.reviewLimit(j.options) + 2*mostResolutions + 20,
	}}
	if c.ExecutionStrategy == BestOfN {
		g.addBestOfN()
	} else {
		g.addStandard(c.PlanMode)
	}
	g.compute(commitNode, j.commit, mergeNode, finishNode)
	g.compute(mergeNode, j.merge, finishNode, resolveNode)
	g.add(resolveNode, engine.Agent{Turn: j.at(resolveNode, j.resolveTurn), Driver: j.resumingDriver, Output: j.afterResolve}, mergeNode)
	g.compute(finishNode, j.finish)
	return g.Graph
}

func (g builder) addStandard(planMode bool) {
	j := g.job
	if planMode {
		g.compute(prepareNode, j.prepare, planNode, implementNode)
		g.add(planNode, engine.Agent{Turn: j.at(planNode, j.planTurn), Output: j.afterPlan}, releaseNode, implementNode)
		g.compute(releaseNode, j.release, approvalNode)
		g.add(approvalNode, j.person(approvalNode), prepareNode)
	} else {
		g.compute(prepareNode, j.prepare, implementNode)
	}
	g.add(implementNode, engine.Agent{Turn: j.at(implementNode, j.implementTurn), Driver: j.resumingDriver, Output: j.afterWork}, inspectNode)
	g.compute(inspectNode, j.inspect, reviewNode, commitNode, stuckNode)
	g.add(reviewNode, engine.Agent{Turn: j.at(reviewNode, j.reviewTurn), Output: j.afterReview}, commitNode, fixNode, stuckNode)
	g.add(fixNode, engine.Agent{Turn: j.at(fixNode, j.fixTurn), Driver: j.resumingDriver, Output: j.afterWork}, inspectNode)
	g.add(stuckNode, j.person(stuckNode), fixNode)
}

func (g builder) addBestOfN() {
	j := g.job
	worker := &engine.Graph{Name: "worker", Start: "work", Edges: []engine.Edge{{From: "work", To: "verify"}}, Nodes: map[string]engine.Node{
		"work":   engine.Agent{Turn: j.workerTurn, Driver: j.workerDriver},
		"verify": engine.Compute{Run: j.makeCandidate},
	}}
	reviewer := &engine.Graph{Name: "reviewer", Start: "vote", Nodes: map[string]engine.Node{
		"vote": engine.Agent{Turn: j.at(reviewersNode, j.voteTurn), Output: j.afterVote},
	}}
	g.compute(prepareNode, j.lineUp, workersNode)
	g.add(workersNode, engine.Map{Graph: worker, Items: j.pending(Worker), Limit: maxWorkers, KeepGoing: true}, tallyNode)
	g.compute(tallyNode, j.tally, reviewersNode)
	g.add(reviewersNode, engine.Map{Graph: reviewer, Items: j.pending(Reviewer), Limit: maxReviewers, KeepGoing: true}, decideNode)
	g.compute(decideNode, j.decide, adoptNode, chooseNode)
	g.add(chooseNode, j.person(chooseNode), adoptNode)
	g.compute(adoptNode, j.adopt, applyNode)
	g.add(applyNode, engine.Agent{Turn: j.at(applyNode, j.applyTurn), Output: j.afterApply}, verifyNode)
	g.compute(verifyNode, j.verifyResult, commitNode, chooseNode)
}

// add adds a node and its edges. Where it has several, its output is a route.
func (g builder) add(name string, node engine.Node, next ...string) {
	g.Nodes[name] = node
	for _, to := range next {
		edge := engine.Edge{From: name, To: to}
		if len(next) > 1 {
			edge.Choice = to
		}
		g.Edges = append(g.Edges, edge)
	}
}

func (g builder) compute(name string, run func(context.Context, *engine.Step, git.Workspace) (any, error), next ...string) {
	g.add(name, engine.Compute{Run: g.job.at(name, run)}, next...)
}

func statusAt(node string) Status {
	if node == reviewNode {
		return Review
	}
	return Executing
}

func substageAt(c *card, node string) Substage {
	if c.ExecutionStrategy != BestOfN {
		return Idle
	}
	switch node {
	case prepareNode, workersNode, tallyNode:
		return WorkersRunning
	case reviewersNode, decideNode:
		return ReviewersRunning
	case chooseNode:
		return NeedsPerson
	}
	return ApplierRunning
}
