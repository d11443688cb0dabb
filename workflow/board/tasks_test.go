package board

import (
	"testing"

	"osf/harnesses"
	"osf/workflow/store"
)

func TestChangesReachAnotherBoard(t *testing.T) {
	dir := t.TempDir()
	open := func() *Board {
		st, _ := store.New(dir)
		b := New(Config{Site: harnesses.Env{}.Project(dir), Store: st})
		t.Cleanup(func() { b.Close(); _ = st.Close() })
		return b
	}
	a, b := open(), open()
	events, err := b.Subscribe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	task, err := a.Create(Patch([]byte(`{"name":"A","prompt":"p"}`)))
	if err != nil {
		t.Fatal(err)
	}
	if e := <-events; e.Type != TaskCreated || e.Payload.(Task).ID != task.ID {
		t.Fatal(e)
	}
}
