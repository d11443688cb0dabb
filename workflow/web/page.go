package web

import (
	"embed"
	"net/http"
	"path"
)

//go:embed page
var pageFiles embed.FS

// servePage serves the page's files. They hold nothing of the project, and need no token.
func servePage(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if name == "/" {
		name = "/index.html"
	}
	content, err := pageFiles.ReadFile("page" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentType(name))
	_, _ = w.Write(content)
}

// contentType does not ask package mime, which goes by the system's tables: on Windows they often
// call JavaScript plain text, and a browser then refuses to run it.
func contentType(name string) string {
	switch path.Ext(name) {
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	}
	return "text/html; charset=utf-8"
}
