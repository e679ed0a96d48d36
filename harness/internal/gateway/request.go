package gateway

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	builtin "k8s.io/client-go/kubernetes/scheme"

	"github.com/machinesim/machinesim/reports"
)

const jsonType = "application/json"

// Request is one call to the API, taken apart.
type Request struct {
	Actor reports.Actor
	// Cluster is the view that the subject sent it to: control or target.
	Cluster string
	// Verb is written as in RBAC.
	Verb                         string
	Resource                     schema.GroupVersionResource
	Subresource, Namespace, Name string

	method, path, contentType string
	generateName              string
	query                     url.Values
	body                      []byte
	metadataOnly              bool
}

// RBACResource is the resource with its subresource: "pods/eviction".
func (r *Request) RBACResource() string { return path.Join(r.Resource.Resource, r.Subresource) }

// IsWrite says whether the request would change something.
func (r *Request) IsWrite() bool { return r.method != http.MethodGet && !r.query.Has("dryRun") }

// Key names the object that the request is about.
func (r *Request) Key() Key { return Key{r.Resource.GroupResource(), r.Namespace, r.Name} }

func (r *Request) String() string {
	return strings.TrimSpace(r.Verb + " " + r.RBACResource() + " " + r.Name)
}

// turnKey tells apart requests that may come together, by what is the same in every run.
func (r *Request) turnKey() string {
	return strings.Join([]string{r.String(), r.generateName, r.Namespace, r.query.Get("fieldSelector"), r.query.Get("labelSelector"), r.Cluster}, " ")
}

func (r *Request) target() string {
	if len(r.query) == 0 {
		return r.path
	}
	return r.path + "?" + r.query.Encode()
}

func (r *Request) header() http.Header {
	header := http.Header{"Accept": {jsonType}}
	if r.contentType != "" {
		header.Set("Content-Type", r.contentType)
	}
	return header
}

// parseRequest returns nil for what is not about a resource: discovery, /version, /healthz.
func parseRequest(from *http.Request) (*Request, error) {
	r := &Request{
		method: from.Method, path: from.URL.EscapedPath(), query: from.URL.Query(),
		contentType:  from.Header.Get("Content-Type"),
		metadataOnly: strings.Contains(from.Header.Get("Accept"), "as=PartialObjectMetadata"),
	}
	if !r.readPath(from.URL.Path) {
		return nil, nil
	}
	r.readVerb()
	// The server's own deadline would run in real time.
	r.query.Del("timeout")
	if r.Verb != "watch" && r.query.Get("resourceVersion") == "0" {
		// "Any version" would let the server's cache answer, and how far that lags is left to chance.
		r.query.Del("resourceVersion")
		r.query.Del("resourceVersionMatch")
		r.query.Del("limit")
	}
	if from.Body == nil {
		return r, nil
	}
	defer func() { _ = from.Body.Close() }()
	var err error
	if r.body, err = io.ReadAll(from.Body); err != nil {
		return nil, err
	}
	return r, r.readBody()
}

func (r *Request) readPath(urlPath string) bool {
	parts := strings.Split(strings.Trim(urlPath, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		r.Resource.Version, parts = parts[1], parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		r.Resource.Group, r.Resource.Version, parts = parts[1], parts[2], parts[3:]
	default:
		return false
	}
	if parts[0] == "namespaces" && len(parts) > 2 && !slices.Contains([]string{"status", "finalize"}, parts[2]) {
		r.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "")
	r.Resource.Resource, r.Name, r.Subresource = parts[0], parts[1], parts[2]
	return true
}

func (r *Request) readVerb() {
	switch watch := r.query.Get("watch"); {
	case r.method == http.MethodPost:
		r.Verb = "create"
	case r.method == http.MethodPut:
		r.Verb = "update"
	case r.method == http.MethodDelete && r.Name == "":
		r.Verb = "deletecollection"
	case r.method == http.MethodGet && (watch == "true" || watch == "1"):
		r.Verb = "watch"
	case r.method == http.MethodGet && r.Name == "":
		r.Verb = "list"
	default:
		r.Verb = strings.ToLower(r.method)
	}
}

// readBody turns protobuf into JSON, and finds the name of what is being created.
func (r *Request) readBody() error {
	if r.contentType == runtime.ContentTypeProtobuf && len(r.body) > 0 {
		object, kind, err := builtin.Codecs.UniversalDeserializer().Decode(r.body, nil, nil)
		if err != nil {
			return fmt.Errorf("reading the body of %s: %w", r, err)
		}
		object.GetObjectKind().SetGroupVersionKind(*kind)
		if r.body, err = json.Marshal(object); err != nil {
			return err
		}
		r.contentType = jsonType
	}
	if r.Verb == "create" && r.Name == "" {
		// A body that cannot be read is the server's to refuse.
		if created, err := parseDocument(r.body); err == nil {
			r.Name, r.generateName = created.meta.Name, created.meta.GenerateName
		}
	}
	return nil
}
