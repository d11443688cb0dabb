package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"

	"osf/workflow/board"
	"osf/workflow/store"
)

// bodyLimit is the size of the largest request body, in bytes.
const bodyLimit = 1 << 20

// A call is a request to the API, with its body read.
type call struct {
	*http.Request
	ctx context.Context
	// id is the {id} of the route.
	id   string
	body []byte
}

// An endpoint answers a call with a value for JSON, or with a response.
type endpoint func(call) (any, error)

// A response has a status other than 200.
type response struct {
	status int
	body   any
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(w, r)
	if err != nil {
		refuse(w, err)
		return
	}
	c := call{r, r.Context(), r.PathValue("id"), body}
	if r.Method != http.MethodGet {
		// A client that hangs up must not cut git off halfway through a change.
		c.ctx = context.WithoutCancel(c.ctx)
	}
	result, err := e(c)
	switch r, special := result.(response); {
	case err != nil:
		refuse(w, err)
	case special:
		reply(w, r.status, r.body)
	default:
		reply(w, http.StatusOK, result)
	}
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return nil, failuref(http.StatusUnsupportedMediaType, "send the body as JSON, with the header `Content-Type: application/json`")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bodyLimit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, failuref(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d MiB", bodyLimit>>20)
	}
	if err != nil {
		return nil, invalidf("the body could not be read: %v", err)
	}
	return body, nil
}

// taking makes an endpoint of a function that takes the body as a T. No body counts as {}.
func taking[T any](answer func(call, T) (any, error)) endpoint {
	return func(c call) (any, error) {
		var body T
		if len(c.body) == 0 {
			return answer(c, body)
		}
		if err := board.Decode(c.body, &body); err != nil {
			return nil, err
		}
		return answer(c, body)
	}
}

// number reads a whole number of the path or the query. None counts as 0.
func (c call) number(name string) (int64, error) {
	text := cmp.Or(c.PathValue(name), c.URL.Query().Get(name), "0")
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, invalidf("%s must be a whole number, not %.40q", name, text)
	}
	return n, nil
}

func reply(w http.ResponseWriter, status int, body any) {
	if status == http.StatusNoContent {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // The client has gone.
}

// A failure is an error that names its own status.
type failure struct {
	error
	status int
}

func failuref(status int, format string, args ...any) error {
	return failure{fmt.Errorf(format, args...), status}
}

func invalidf(format string, args ...any) error {
	return failuref(http.StatusBadRequest, format, args...)
}

func refuse(w http.ResponseWriter, err error) {
	reply(w, statusOf(err), map[string]string{"error": err.Error()})
}

func statusOf(err error) int {
	switch f, named := errors.AsType[failure](err); {
	case named:
		return f.status
	case errors.Is(err, board.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, board.ErrNotFound), errors.Is(err, store.ErrNoRun):
		return http.StatusNotFound
	case errors.Is(err, board.ErrConflict):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}
