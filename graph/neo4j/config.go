package neo4j

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
)

// Config says where the server is and how to sign in.
type Config struct {
	// URL is such as bolt://127.0.0.1:7687. The scheme and port may be left out.
	URL string
	// Username defaults to "neo4j".
	Username string
	// Password is empty for a server without authentication.
	Password string
}

// The URL is not quoted: in a malformed one, any part may be a password.
var errURL = errors.New("the Neo4j URL is not valid; write it as bolt://HOST:7687 " +
	"(or neo4j://, with +s for TLS) and put the password in NEO4J_PASSWORD")

// target returns the server's URL without credentials, which is safe to show.
func (c Config) target() (string, driver.AuthToken, error) {
	scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(c.URL), "://")
	if !hasScheme {
		scheme, rest = "bolt", scheme
	}
	// url.Parse would take a password that holds "/" or "#" for the host.
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		username, password, _ := strings.Cut(rest[:at], ":")
		c.Username, c.Password = cmp.Or(c.Username, unescapeURL(username)), cmp.Or(c.Password, unescapeURL(password))
		rest = rest[at+1:]
	}
	u, err := url.Parse(scheme + "://" + rest)
	schemes := []string{"bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc"}
	if err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return "", driver.AuthToken{}, errURL
	}
	address := u.Scheme + "://" + net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "7687"))
	if c.Password == "" {
		return address, driver.NoAuth(), nil
	}
	return address, driver.BasicAuth(cmp.Or(c.Username, "neo4j"), c.Password, ""), nil
}

func unescapeURL(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
