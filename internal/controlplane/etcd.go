package controlplane

import (
	"context"
	"os"
	"path/filepath"
)

// etcd has no authentication, so it listens on sockets in the plane's private folder. It wants their names
// in the form host:port.
const (
	etcdSocket  = "localhost:2379"
	etcdURL     = "unix://" + etcdSocket
	etcdPeerURL = "unix://localhost:2380"
)

func (p *Plane) startEtcd(ctx context.Context) error {
	flags := []string{
		"--data-dir=etcd",
		"--listen-client-urls=" + etcdURL, "--advertise-client-urls=" + etcdURL,
		"--listen-peer-urls=" + etcdPeerURL, "--initial-advertise-peer-urls=" + etcdPeerURL,
		"--initial-cluster=default=" + etcdPeerURL,
		// By default etcd keeps the last 100,000 writes in memory.
		"--snapshot-count=10000",
		"--unsafe-no-fsync",
	}
	if err := p.Launch(Etcd, flags...); err != nil {
		return err
	}
	// An API server that finds no socket backs off for a second.
	return until(ctx, func() error {
		_, err := os.Stat(filepath.Join(p.dir.Path, etcdSocket))
		return err
	})
}
