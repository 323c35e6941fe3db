package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/web"
)

func TestGuard(t *testing.T) {
	s := newSite(t, "")
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	host := func(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }
	for name, c := range map[string]struct {
		change func(*http.Request)
		want   int
	}{
		"token":          {nil, 200},
		"own origin":     {header("Origin", s.url), 200},
		"tunnelled":      {host("localhost:9000"), 200},
		"IPv6":           {host("[::1]:9000"), 200},
		"no token":       {header("Authorization", ""), 401},
		"part of token":  {header("Authorization", "Bearer "+token[:4]), 401},
		"another scheme": {header("Authorization", "Basic "+token), 401},
		"another port":   {header("Origin", "http://127.0.0.1:1"), 403},
		"opaque origin":  {header("Origin", "null"), 403},
		"another host":   {host("site.example"), 403},
		"lookalike host": {host("127.0.0.1.site.example"), 403},
	} {
		for _, path := range []string{"/ui/api/status", "/v1/openapi.json"} {
			if status, text := s.send(path, "", c.change); status != c.want {
				t.Errorf("%s, %s: %d %s, want %d", name, path, status, text, c.want)
			}
		}
	}
}

func TestLargeBodiesAreRefused(t *testing.T) {
	s := newSite(t, "")
	for _, change := range []func(*http.Request){
		func(r *http.Request) { r.Header.Set("Expect", "100-continue") },
		func(r *http.Request) { r.ContentLength = -1 },
	} {
		if status, _ := s.send("/ui/api/labels", strings.Repeat(" ", 4<<20+1), change); status != http.StatusRequestEntityTooLarge {
			t.Errorf("status %d", status)
		}
	}
}

func TestOnlyLoopbackAddressesPass(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:0": true, "localhost:80": true, "[::1]:7420": true,
		":80": false, "0.0.0.0:80": false, "[::]:80": false, "site.example:80": false, "127.0.0.1": false, "127.0.0.1:70000": false,
	} {
		if err := web.CheckAddress(address); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
}
