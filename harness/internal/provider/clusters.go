package provider

import (
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/machinesim/machinesim/harness/internal/subject"
)

func listenOnLoopback() (net.Listener, error) {
	return net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
}

// serveClusters puts an instance's two views of the cluster on loopback, and returns the flags that lead there.
func serveClusters(env subject.Environment, conceal func(string)) (flags []string, stop func(), err error) {
	dir, err := os.MkdirTemp("", "machinesim-program-")
	if err != nil {
		return nil, nil, err
	}
	listener, err := listenOnLoopback()
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	mux := http.NewServeMux()
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	stop = func() {
		_ = server.Close()
		_ = os.RemoveAll(dir) // What is left goes with the worker's folder.
	}
	serve := func(name string, config *rest.Config) error {
		// client-go sends no token over plain HTTP, so the path is what keeps other users of this host out.
		prefix, kubeconfig := "/"+rand.Text(), filepath.Join(dir, name)
		conceal(prefix[1:])
		host, err := url.Parse(config.Host)
		if err != nil {
			return err
		}
		mux.Handle(prefix+"/", http.StripPrefix(prefix, relay(host, config.Transport)))
		flags = append(flags, "--"+name+"-kubeconfig="+kubeconfig)
		return clientcmd.WriteToFile(clientapi.Config{
			Clusters:       map[string]*clientapi.Cluster{name: {Server: "http://" + listener.Addr().String() + prefix}},
			Contexts:       map[string]*clientapi.Context{name: {Cluster: name}},
			CurrentContext: name,
		}, kubeconfig)
	}
	if err := errors.Join(serve("control", env.Control), serve("target", env.Target)); err != nil {
		stop()
		return nil, nil, err
	}
	return flags, stop, nil
}

func relay(host *url.URL, gateway http.RoundTripper) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(host) },
		Transport:     gateway,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		// The gateway's errors stand for a broken connection, so the program gets one.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
}
