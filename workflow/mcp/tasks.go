package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"osf/workflow/board"
)

// listedTasks is how many cards a reply holds.
const listedTasks = 200

func (s *Server) tasksTool() tool {
	return tool{
		name:        "tasks",
		description: "Add or update cards on the osf task board, which only the user starts. Without tasks, lists them.",
		schema: `{"type":"object","properties":{"tasks":{"type":"array","items":{"type":"object","properties":{
			"id":{"type":"string","description":"Omit to add"},
			"name":` + stringSchema + `,
			"prompt":` + stringSchema + `,
			"requirements":{"type":"array","items":` + stringSchema + `,"description":"Ids or names"},
			"status":{"type":"string","enum":["backlog","template"]},
			"planmode":{"type":"boolean"}}}}}}`,
		harmless: true,
		call: func(_ context.Context, p *project, input json.RawMessage) (any, bool, error) {
			call, err := decode[struct{ Tasks []board.Draft }](withoutBlanks(input))
			if err != nil {
				return nil, false, fmt.Errorf("the input is not valid: %w; the user sets anything else on the board", err)
			}
			b := board.New(board.Config{Site: s.Env.Project(p.dir), Store: p.store})
			defer b.Close()
			reply, err := saveTasks(b, call.Tasks)
			return reply, false, err
		},
	}
}

// withoutBlanks drops the empty strings that models send for fields they do not use.
func withoutBlanks(input json.RawMessage) json.RawMessage {
	tasks := gjson.GetBytes(input, "tasks").Array()
	if len(input) > maxInputBytes || len(tasks) > listedTasks {
		return input
	}
	for i, task := range tasks {
		for _, field := range []string{"id", "name", "prompt", "status"} {
			if task.Get(field).Raw == `""` {
				input, _ = sjson.DeleteBytes(input, fmt.Sprintf("tasks.%d.%s", i, field))
			}
		}
	}
	return input
}

type tasksReply struct {
	Tasks []taskReply `json:"tasks"`
	// Omitted counts the cards that a long list leaves out: those that are done, then the oldest.
	Omitted int    `json:"omitted,omitempty"`
	Next    string `json:"next"`
}

type taskReply struct {
	ID           string       `json:"id"`
	Name         string       `json:"name"`
	Status       board.Status `json:"status"`
	Requirements []string     `json:"requirements,omitempty"`
	Prompt       string       `json:"prompt,omitempty"`
	Error        string       `json:"error,omitempty"`
}

func briefly(t board.Task) taskReply {
	return taskReply{ID: t.ID, Name: t.Name, Status: t.Status, Requirements: t.Requirements}
}

func saveTasks(b *board.Board, drafts []board.Draft) (tasksReply, error) {
	if len(drafts) == 0 {
		return listTasks(b)
	}
	ids, err := b.SaveDrafts(drafts)
	reply := tasksReply{Next: "Tell the user. They check the cards and start them, with `osf board` or `osf board start`; never do that for them."}
	for i, id := range ids {
		task, err := b.Task(id)
		if err != nil {
			return reply, err
		}
		entry := briefly(task)
		if drafts[i].ChangesNothing() {
			entry.Prompt, entry.Error = task.Prompt, task.ErrorMessage
		}
		reply.Tasks = append(reply.Tasks, entry)
	}
	return reply, err
}

func listTasks(b *board.Board) (tasksReply, error) {
	tasks, err := b.Tasks()
	all := len(tasks)
	if all > listedTasks {
		tasks = slices.DeleteFunc(tasks, func(t board.Task) bool { return t.Status == board.Done })
		tasks = tasks[max(0, len(tasks)-listedTasks):]
	}
	reply := tasksReply{Tasks: []taskReply{}, Omitted: all - len(tasks), Next: "To read a card's prompt, send its id alone."}
	for _, task := range tasks {
		reply.Tasks = append(reply.Tasks, briefly(task))
	}
	return reply, err
}
