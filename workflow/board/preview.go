package board

import "slices"

// An ExecutionGraph shows what a start would run.
type ExecutionGraph struct {
	// Batches is the order if every task took equally long. In fact a slot refills when it frees.
	Batches       []Batch     `json:"batches"`
	Nodes         []GraphNode `json:"nodes"`
	Edges         []GraphEdge `json:"edges"`
	TotalTasks    int         `json:"totalTasks"`
	ParallelLimit int         `json:"parallelLimit"`
	// PendingApprovals are the cards that wait for a person.
	PendingApprovals []GraphNode `json:"pendingApprovals"`
}

// A Batch is tasks that can run side by side.
type Batch struct {
	Idx       int      `json:"idx"`
	TaskIDs   []string `json:"taskIds"`
	TaskNames []string `json:"taskNames"`
}

// A GraphNode is a task in an ExecutionGraph.
type GraphNode struct {
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	Status       Status   `json:"status"`
	Requirements []string `json:"requirements"`
	// EstimatedRunCount is how many agents it takes if nothing has to be fixed.
	EstimatedRunCount int `json:"estimatedRunCount"`
}

// A GraphEdge leads from a task to one that needs it.
type GraphEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// ExecutionGraph previews [Board.Start].
func (b *Board) ExecutionGraph() (ExecutionGraph, error) {
	s, err := b.read()
	if err != nil {
		return ExecutionGraph{}, err
	}
	cards := s.runnable()
	g := ExecutionGraph{[]Batch{}, []GraphNode{}, []GraphEdge{}, len(cards), s.options.ParallelTasks, []GraphNode{}}
	for _, c := range s.where(func(c *card) bool { return c.Status == Review && !c.Active }) {
		g.PendingApprovals = append(g.PendingApprovals, c.node())
	}
	place := map[string]int{}
	for i, c := range cards {
		place[c.ID] = i
	}
	var ready []int
	needs, frees := make([]int, len(cards)), make([][]int, len(cards))
	for i, c := range cards {
		g.Nodes = append(g.Nodes, c.node())
		for _, id := range c.Requirements {
			if needed, ok := place[id]; ok {
				g.Edges = append(g.Edges, GraphEdge{id, c.ID})
				needs[i], frees[needed] = needs[i]+1, append(frees[needed], i)
			}
		}
		if needs[i] == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		batch, taken := Batch{Idx: len(g.Batches)}, slices.Clone(ready[:min(g.ParallelLimit, len(ready))])
		ready = ready[len(taken):]
		for _, i := range taken {
			batch.TaskIDs, batch.TaskNames = append(batch.TaskIDs, cards[i].ID), append(batch.TaskNames, cards[i].Name)
			for _, freed := range frees[i] {
				if needs[freed]--; needs[freed] == 0 {
					at, _ := slices.BinarySearch(ready, freed)
					ready = slices.Insert(ready, at, freed)
				}
			}
		}
		g.Batches = append(g.Batches, batch)
	}
	return g, nil
}

func (c *card) node() GraphNode {
	runs := 1
	if c.PlanMode {
		runs++
	}
	if c.Review {
		runs++
	}
	if c.ExecutionStrategy == BestOfN {
		runs = c.BestOfNConfig.runs()
	}
	return GraphNode{c.ID, c.Name, c.Status, c.Requirements, runs}
}
