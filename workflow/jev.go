package workflow

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"osf/workflow/engine"
)

const (
	jevKeyVariable = "TYPESAFE_API_KEY"
	jevURL         = "https://api.typesafe.ai/v1/systemone"
	jevSource      = "jev"
	jevReplyLimit  = 1 << 20
)

// jev makes decisions with TypeSafe's Jev Choice.
type jev struct{ url, key string }

type jevRequest struct {
	Model     string                 `json:"model"`
	State     json.RawMessage        `json:"state"`
	Questions map[string]jevQuestion `json:"questions"`
}

type jevQuestion struct {
	Type         string `json:"type"`
	Instructions string `json:"instructions"`
	// Criteria has a key for each choice. Its value would describe the choice.
	Criteria map[string]*string `json:"criteria"`
}

// Classify implements engine.Classifier.
func (j jev) Classify(ctx context.Context, prompt string, choices []string, state json.RawMessage) (engine.Verdict, error) {
	question := jevQuestion{Type: "choice", Instructions: prompt, Criteria: map[string]*string{}}
	for _, choice := range choices {
		question.Criteria[choice] = nil
	}
	var reply struct {
		Answers struct{ Route engine.Verdict }
	}
	if err := j.post(ctx, jevRequest{"jev-latest", state, map[string]jevQuestion{"route": question}}, &reply); err != nil {
		return engine.Verdict{}, fmt.Errorf("%s: %w", jevSource, err)
	}
	reply.Answers.Route.Source = jevSource
	return reply.Answers.Route, nil
}

func (j jev) post(ctx context.Context, body jevRequest, reply any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, j.url, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+j.key)
	request.Header.Set("Content-Type", "application/json")
	// The run's state goes to this address and no other.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the service answered with status %d", response.StatusCode)
	}
	return json.NewDecoder(io.LimitReader(response.Body, jevReplyLimit)).Decode(reply)
}
