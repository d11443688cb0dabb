package web

import (
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// An Address is a socket to serve on, and the names that lead to it.
type Address struct {
	listener net.Listener
	bound    netip.AddrPort
	names    []string
}

// Listen opens a socket. The port 0 takes any free one.
func Listen(host string, port int) (*Address, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	return addressOf(listener, host), nil
}

func addressOf(listener net.Listener, host string) *Address {
	a := &Address{listener: listener, bound: listener.Addr().(*net.TCPAddr).AddrPort(), names: []string{"localhost", strings.ToLower(host)}}
	if machine, err := os.Hostname(); err == nil && a.Shared() {
		machine = strings.TrimSuffix(strings.ToLower(machine), ".local")
		a.names = append(a.names, machine, machine+".local")
	}
	return a
}

// Shared reports whether other devices can connect.
func (a *Address) Shared() bool { return !a.bound.Addr().IsLoopback() }

// URLs returns where a browser finds the page, beginning with the best for this machine.
func (a *Address) URLs() []string {
	at := func(ip netip.Addr) string {
		return "http://" + netip.AddrPortFrom(ip.Unmap(), a.bound.Port()).String() + "/"
	}
	if !a.bound.Addr().IsUnspecified() {
		return []string{at(a.bound.Addr())}
	}
	urls := []string{at(netip.AddrFrom4([4]byte{127, 0, 0, 1}))}
	interfaces, _ := net.InterfaceAddrs() // Without them, the first URL still works.
	for _, own := range interfaces {
		if prefix, err := netip.ParsePrefix(own.String()); err == nil && prefix.Addr().Is4() && prefix.Addr().IsGlobalUnicast() {
			urls = append(urls, at(prefix.Addr()))
		}
	}
	return urls
}

// SignInLink returns the link that signs a browser in. A browser never sends what follows the #,
// so the token gets into no proxy's log.
func SignInLink(url, token string) string { return url + "#token=" + token }

// answersTo reports whether a Host header means this server. Whoever owns some other name could
// have pointed it here. The port may be any, so that a tunnel works.
func (a *Address) answersTo(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.IsLoopback() || a.Shared()
	}
	return slices.Contains(a.names, name)
}
