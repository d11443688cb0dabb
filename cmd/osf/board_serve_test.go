package main

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["await-link"] = awaitLink
	scriptCommands["board-api"] = boardAPI
}

// awaitLink waits for a sign-in link in a file, and sets $PORT and $TOKEN from it: await-link FILE
func awaitLink(ts *testscript.TestScript, _ bool, args []string) {
	link := regexp.MustCompile(`http://127\.0\.0\.1:(\d+)/#token=(\w+)\W`)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		printed, _ := os.ReadFile(ts.MkAbs(args[0])) // It may not exist yet.
		if match := link.FindStringSubmatch(string(printed)); match != nil {
			ts.Setenv("PORT", match[1])
			ts.Setenv("TOKEN", match[2])
			return
		}
	}
	ts.Fatalf("no link was printed")
}

// boardAPI calls the board that awaitLink found, and prints the response: board-api METHOD PATH [JSON]
func boardAPI(ts *testscript.TestScript, neg bool, args []string) {
	request, err := http.NewRequest(args[0], "http://127.0.0.1:"+ts.Getenv("PORT")+args[1], strings.NewReader(optional(args[2:])))
	ts.Check(err)
	request.Header = http.Header{"Authorization": {"Bearer " + ts.Getenv("TOKEN")}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	defer response.Body.Close()
	_, err = io.Copy(ts.Stdout(), response.Body)
	ts.Check(err)
	if refused := response.StatusCode >= http.StatusBadRequest; refused != neg {
		ts.Fatalf("the status is %s", response.Status)
	}
}
