package controlplane_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/machinesim/machinesim/internal/controlplane"
)

// These specs are about finding files, so scripts that print a version stand in for the programs.
func program(version string) []byte { return []byte("#!/bin/sh\necho Version: " + version + "\n") }

func writePrograms(dir, version string) {
	GinkgoHelper()
	Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
	for _, name := range []string{controlplane.Etcd, controlplane.APIServer, controlplane.ControllerManager, controlplane.Scheduler} {
		Expect(os.WriteFile(filepath.Join(dir, name), program(version), 0o755)).To(Succeed())
	}
}

func archiveOf(version string, names ...string) []byte {
	GinkgoHelper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	files := tar.NewWriter(zipped)
	for _, name := range names {
		Expect(files.WriteHeader(&tar.Header{Name: "controller-tools/envtest/" + name, Mode: 0o755, Size: int64(len(program(version)))})).To(Succeed())
		Expect(files.Write(program(version))).Error().NotTo(HaveOccurred())
	}
	Expect(files.Close()).To(Succeed())
	Expect(zipped.Close()).To(Succeed())
	return packed.Bytes()
}

var _ = Describe("Find", func() {
	var cache, path, index string
	var listed, served []byte
	var downloads atomic.Int32
	var progress *gbytes.Buffer

	found := func(ctx context.Context) string {
		GinkgoHelper()
		binaries, err := controlplane.Find(ctx, progress)
		Expect(err).NotTo(HaveOccurred())
		version, err := binaries.Version(ctx, controlplane.APIServer)
		Expect(err).NotTo(HaveOccurred())
		return version + " in " + binaries.Origin
	}

	BeforeEach(func() {
		cache, path, progress = GinkgoT().TempDir(), GinkgoT().TempDir(), gbytes.NewBuffer()
		listed = archiveOf("downloaded", "etcd", "kubectl", "kube-apiserver")
		served = listed
		downloads.Store(0)
		routes := http.NewServeMux()
		routes.HandleFunc("/index.yaml", func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprintln(w, "releases:")
			for _, version := range []string{"v1.33.9", "v1.34.2", "v1.34.10", "v1.34.11-rc.0", "v1.35.0"} {
				_, _ = fmt.Fprintf(w, "  %[1]s:\n    envtest-%[1]s-%s-%s.tar.gz: {hash: %x, selfLink: 'http://%s/%[1]s'}\n",
					version, runtime.GOOS, runtime.GOARCH, sha512.Sum512(listed), r.Host)
			}
		})
		routes.HandleFunc("/v1.34.10", func(w http.ResponseWriter, _ *http.Request) {
			downloads.Add(1)
			_, _ = w.Write(served)
		})
		server := httptest.NewServer(routes)
		DeferCleanup(server.Close)
		index = server.URL + "/index.yaml"
		for name, value := range map[string]string{
			"MACHINESIM_ENVTEST_INDEX": index, "MACHINESIM_CACHE": cache, "PATH": path,
			"HOME": GinkgoT().TempDir(), "KUBEBUILDER_ASSETS": "",
		} {
			GinkgoT().Setenv(name, value)
		}
	})

	It("prefers KUBEBUILDER_ASSETS to the cache, and the cache to PATH", func(ctx context.Context) {
		writePrograms(path, "1")
		Expect(found(ctx)).To(Equal("1 in PATH"))
		writePrograms(filepath.Join(cache, "envtest-1.34", "bin"), "2")
		Expect(found(ctx)).To(Equal("2 in the cache"))
		assets := GinkgoT().TempDir()
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", assets)
		Expect(controlplane.Find(ctx, progress)).Error().To(MatchError(MatchRegexp("KUBEBUILDER_ASSETS .* does not hold all of etcd, kube-apiserver")))
		writePrograms(assets, "3")
		Expect(found(ctx)).To(Equal("3 in KUBEBUILDER_ASSETS"))
		Expect(downloads.Load()).To(BeZero())
	})

	It("downloads the newest stable release of its minor version once, however many ask at once", func(ctx context.Context) {
		var asking sync.WaitGroup
		for range 4 {
			asking.Go(func() {
				defer GinkgoRecover()
				Expect(found(ctx)).To(Equal("downloaded in the cache"))
			})
		}
		asking.Wait()
		Expect(downloads.Load()).To(BeEquivalentTo(1))
		Expect(progress).To(gbytes.Say(`(?s)Installing the control plane.*downloaded \d+ of \d+ MB`))
	})

	DescribeTable("keeps nothing of a bad download, and says what to do", func(ctx context.Context, spoil func(), cause string) {
		spoil()
		Expect(controlplane.Find(ctx, progress)).Error().To(MatchError(And(ContainSubstring(cause), ContainSubstring("set KUBEBUILDER_ASSETS"))))
		Expect(os.ReadDir(cache)).To(ConsistOf(HaveField("Name()", "install.lock")))
	},
		Entry("other content", func() { served = archiveOf("other", "etcd", "kube-apiserver") }, "checksum"),
		Entry("cut short", func() { served = listed[:len(listed)/2] }, "unexpected EOF"),
		Entry("a program missing", func() { listed = archiveOf("x", "etcd"); served = listed }, "did not bring all"),
	)

	It("asks conda-forge alone where there is a conda tool", func(ctx context.Context) {
		packages := GinkgoT().TempDir()
		writePrograms(filepath.Join(packages, "bin"), "conda")
		script := fmt.Sprintf("#!/bin/sh\necho \"$@\" >%[1]q/arguments\n/bin/cp -R %[1]q \"$4\"\n", packages)
		Expect(os.WriteFile(filepath.Join(path, "mamba"), []byte(script), 0o755)).To(Succeed())
		Expect(found(ctx)).To(Equal("conda in the cache"))
		Expect(os.ReadFile(filepath.Join(packages, "arguments"))).To(HaveSuffix("--override-channels --channel conda-forge kubernetes-server=1.34.3 etcd\n"))
		Expect(downloads.Load()).To(BeZero())
	})

	It("downloads when the conda tool fails, and gives both causes if that fails too", func(ctx context.Context) {
		Expect(os.WriteFile(filepath.Join(path, "conda"), []byte("#!/bin/sh\necho nothing provides etcd; exit 1\n"), 0o755)).To(Succeed())
		served = nil
		Expect(controlplane.Find(ctx, progress)).Error().To(MatchError(MatchRegexp("(?s)nothing provides etcd.*envtest's download")))
		served = listed
		Expect(found(ctx)).To(Equal("downloaded in the cache"))
	})

	damages := []TableEntry{
		Entry("cut short", func(file string) error { return os.Truncate(file, 12) }),
		Entry("empty", func(file string) error { return os.Truncate(file, 0) }),
		Entry("not executable", func(file string) error { return os.Chmod(file, 0o644) }),
	}

	DescribeTable("installs a program in the cache again, and keeps the user's files, if it is", func(ctx context.Context, damage func(string) error) {
		packages := GinkgoT().TempDir()
		writePrograms(filepath.Join(packages, "bin"), "conda")
		script := fmt.Sprintf("#!/bin/sh\necho \"$CONDA_PKGS_DIRS\" >%[1]q/from\n/bin/cp -R %[1]q \"$4\"\n", packages)
		Expect(os.WriteFile(filepath.Join(path, "mamba"), []byte(script), 0o755)).To(Succeed())
		bin := filepath.Join(cache, "conda-1.34.3", "bin")
		writePrograms(bin, "conda")
		Expect(os.WriteFile(filepath.Join(bin, "notes"), []byte("mine"), 0o644)).To(Succeed())
		for _, name := range []string{controlplane.Etcd, controlplane.APIServer, controlplane.ControllerManager, controlplane.Scheduler} {
			Expect(damage(filepath.Join(bin, name))).To(Succeed())
			binaries, err := controlplane.Find(ctx, progress, controlplane.ControllerManager, controlplane.Scheduler)
			Expect(err).NotTo(HaveOccurred())
			Expect(binaries.Version(ctx, name)).To(Equal("conda"))
		}
		Expect(os.ReadDir(bin)).To(HaveLen(5))
		Expect(os.ReadFile(filepath.Join(bin, "notes"))).To(BeEquivalentTo("mine"))
		Expect(os.ReadFile(filepath.Join(packages, "from"))).To(HavePrefix(cache), "conda's own cache may share the damage")
	}, damages, Entry("missing", os.Remove))

	DescribeTable("names a program of the user's, and leaves it, if it is", func(ctx context.Context, damage func(string) error) {
		assets := GinkgoT().TempDir()
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", assets)
		writePrograms(assets, "1")
		file := filepath.Join(assets, controlplane.APIServer)
		Expect(damage(file)).To(Succeed())
		Expect(controlplane.Find(ctx, progress)).Error().To(MatchError(And(ContainSubstring(file), ContainSubstring("unset KUBEBUILDER_ASSETS"))))
		Expect(file).To(BeARegularFile())
	}, damages)

	It("names a damaged program on PATH", func(ctx context.Context) {
		writePrograms(path, "1")
		file := filepath.Join(path, controlplane.Etcd)
		Expect(os.Truncate(file, 0)).To(Succeed())
		Expect(controlplane.Find(ctx, progress)).Error().To(MatchError(And(ContainSubstring(file), ContainSubstring("take it off PATH"))))
	})

	DescribeTable("loses nothing of a user's file in the cache", func(ctx context.Context, name, keptAs string, installs bool) {
		file := filepath.Join(cache, name)
		Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
		Expect(os.WriteFile(file, []byte("mine"), 0o644)).To(Succeed())
		served = nil
		Expect(controlplane.Find(ctx, progress)).Error().To(HaveOccurred())
		Expect(os.ReadFile(file)).To(BeEquivalentTo("mine"))
		if served = listed; installs {
			Expect(found(ctx)).To(Equal("downloaded in the cache"))
		} else {
			Expect(controlplane.Find(ctx, progress)).Error().To(MatchError(ContainSubstring("is in the way")))
		}
		Expect(filepath.Glob(file + keptAs)).To(ConsistOf(WithTransform(os.ReadFile, BeEquivalentTo("mine"))))
	},
		EntryDescription("%[1]s"),
		Entry(nil, "envtest-1.34/notes", "", true),
		Entry(nil, "envtest-1.34/bin/kubectl", "", true),
		Entry(nil, "envtest-1.34/bin/etcd", ".damaged-*", true),
		Entry(nil, "envtest-1.34/bin/etcd/notes", "", false),
		Entry(nil, "envtest-1.34", "", false),
		Entry(nil, "machinesim-1/.machinesim-scratch", "", true),
		Entry(nil, "install.lock", "", true),
	)

	DescribeTable("shows no password or query of the index's URL", func(ctx context.Context, old, replacement string) {
		served = nil
		mirror := strings.Replace(index, "//", "//me:hunter2@", 1) + "?token=hunter3"
		GinkgoT().Setenv("MACHINESIM_ENVTEST_INDEX", strings.Replace(mirror, old, replacement, 1))
		_, err := controlplane.Find(ctx, progress)
		Expect(err).To(MatchError(ContainSubstring("MACHINESIM_ENVTEST_INDEX")))
		Expect(err.Error() + string(progress.Contents())).NotTo(ContainSubstring("hunter"))
	},
		Entry("if the archive is bad", "", ""),
		Entry("if it is not found", "index.yaml", "absent"),
		Entry("if it is no index", "index.yaml", "v1.34.10"),
		Entry("if the connection fails", "http:", "https:"),
		Entry("if it does not parse", "hunter2", "hunter2/%"),
		Entry("if it has no scheme", "http://", ""),
	)
})
