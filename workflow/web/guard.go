package web

import (
	"net/http"
	"strings"
)

// The last two directives make the browser refuse to parse any string as markup or script.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard refuses requests that a page of another site has made a browser send.
func guard(address *Address, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case !address.answersTo(r.Host):
			refuse(w, failuref(http.StatusForbidden, "the board does not answer to the name %q; use the link that `osf board` printed", r.Host))
		case !fromOwnPage(r):
			refuse(w, failuref(http.StatusForbidden, "requests from another origin are refused"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func fromOwnPage(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
}

// signedIn refuses requests without the token.
func (s *Server) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.Token.matches(offeredToken(r)) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, failuref(http.StatusUnauthorized, "send the header `Authorization: Bearer TOKEN`, with the token that `osf board token` prints"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func offeredToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	// The list of subprotocols is the only header that a browser can set on a WebSocket.
	_, token, _ := strings.Cut(r.Header.Get("Sec-WebSocket-Protocol"), ",")
	return strings.TrimSpace(token)
}
