package web

import (
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// maxBody is the largest request body, in bytes.
const maxBody = 4 << 20

// contentPolicy lets a page load only our own files. With Trusted Types required
// and no policy allowed, the browser refuses to parse any string as markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// sameOrigin refuses what other sites' pages send, also through a name of theirs
// that resolves to loopback. Any port passes, so that an SSH tunnel works.
func sameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			writeError(w, http.StatusForbidden, "the Host header must be localhost or a loopback address")
		case origin != "" && !strings.EqualFold(origin, "http://"+r.Host):
			writeError(w, http.StatusForbidden, "requests from other origins are refused")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// authorised admits requests that carry the token, and caps their bodies. There
// is no cookie, because a browser would send it to every port of the host.
func authorised(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch {
		case token == "" || !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeError(w, http.StatusUnauthorized, "send the server's token as `Authorization: Bearer TOKEN`")
		case r.ContentLength > maxBody:
			writeError(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d MiB", maxBody>>20))
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next.ServeHTTP(w, r)
		}
	})
}

// Guarded admits to a handler only requests from this machine that carry the token.
func Guarded(token string, next http.Handler) http.Handler {
	return sameOrigin(authorised(token, next))
}
