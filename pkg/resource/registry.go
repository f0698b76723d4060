// Package resource holds, for each supported CloudFormation type, how to read its live state and
// how to write that state as Terraform.
//
// Read is the only part that calls AWS, and it only reads. Map is a pure function of the inventory.
//
// To support a type, call define, writes and reads in a file named for its service. Nothing else needs an edit,
// but docs/reference.md must be generated again.
package resource

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"ecsodus/pkg/backup"
	"ecsodus/pkg/cloud"
	"ecsodus/pkg/general"
)

// spec is everything that ecsodus knows about one CloudFormation type. T is its live state, which
// is stored as JSON: it may hold the SDK's structs, but not its unions or documents.
type spec[T any] struct {
	// Proof says how the mapping was proved, for the table of supported types and for the approver. Left out, it claims a
	// real plan against moto's own service.
	Proof proof
	// Covers lists the template properties that Map accounts for. Any other blocks the resource, since
	// a plan cannot see an omission. "A" covers all that lies below A, "A.B" only B, and "A.{B,C}"
	// both. Lists are looked through.
	Covers []string
	// Momentary lists the properties that only say how the object is made, updated or deleted, such as the
	// snapshot that it was restored from. They are never written: an import reads none, so one that was
	// written would plan a replacement.
	Momentary []string
	// MayBeSecret lists the properties that may be built from a secret: those that neither Read nor
	// the provider reads back, and those that are no secret. A secret anywhere else blocks, unread.
	// They are written as in Covers.
	MayBeSecret []string
	// Actions are the IAM actions that Read and the provider's refresh need.
	Actions []string
	// Backup says how an object that holds data is backed up before its stack is patched or deleted.
	Backup *backup.Kind
	// Missing lists the error codes by which AWS says that the object does not exist.
	Missing []string
	// Noise lists words to leave out of Terraform names, besides those of the type's own name.
	Noise []string
	// Labelled says that Map's labels make the names, since the logical id holds a generated id.
	Labelled bool
	// Claims says, from the template alone, which parts of other resources this one owns, so that they
	// leave those alone even when this one is blocked or its stack is kept.
	Claims func(r *source) []object
	Read   reader[T]
	// Tags reads the tags of an object that Read has found, for a T that has none. They are stored beside T's fields, and
	// written on the first resource that Map imports.
	Tags func(c *calls, r *source, live T) map[string]string
	Map  func(out *output, r *source, live T)
}

// object names something that Terraform can import.
type object struct {
	terraformType string
	id            string
}

// mapping is a spec whose live state is as the inventory stores it.
type mapping spec[json.RawMessage]

var registry = map[string]*mapping{}

// define registers the mapping of a CloudFormation type. Its result is only there so that it can
// be called as "var _ = define(...)".
func define[T any](cloudFormationType string, s spec[T]) struct{} {
	if registry[cloudFormationType] != nil {
		panic(cloudFormationType + " is defined twice")
	}
	registry[cloudFormationType] = &mapping{
		Proof:       s.Proof,
		Actions:     s.Actions,
		Backup:      s.Backup,
		Missing:     s.Missing,
		Noise:       s.Noise,
		Labelled:    s.Labelled,
		Claims:      s.Claims,
		Covers:      slices.Concat(s.Covers, s.Momentary),
		Momentary:   s.Momentary,
		MayBeSecret: slices.Concat(s.MayBeSecret, s.Momentary),
		Read:        reader[json.RawMessage]{s.Read.batchSize, s.stored},
		Map:         s.mapStored,
	}
	return struct{}{}
}

// stored reads a batch. It returns nothing if the read fails.
func (s spec[T]) stored(c *calls, batch []*source) map[*source]json.RawMessage {
	stored := map[*source]json.RawMessage{}
	for r, live := range s.Read.read(c, batch) {
		var tags map[string]string
		if s.Tags != nil {
			tags = s.Tags(c, r, live)
		}
		if c.err == nil {
			stored[r], c.err = encoder{tags: tags}.encode(live)
		}
	}
	if c.err != nil {
		return nil
	}
	return stored
}

func (s spec[T]) mapStored(out *output, r *source, stored json.RawMessage) {
	var live T
	var beside struct{ Tags map[string]string }
	err := json.Unmarshal(stored, &live)
	if err == nil && s.Tags != nil {
		err = json.Unmarshal(stored, &beside)
	}
	if err != nil {
		out.Block("its stored live state cannot be opened (%v). Run again", err)
		return
	}
	if s.Map(out, r, live); len(out.entries) > 0 {
		out.entries[0].resource.Tags(beside.Tags)
	}
}

// reads lets operations of a service, by the SDK's names, through the read-only guard. A final * stands for any
// ending. None may return a secret, code or the user's data.
func reads(service, operations string) struct{} {
	cloud.DeclareReads(service, strings.Fields(operations)...)
	return struct{}{}
}

// Types returns the CloudFormation types that have a mapping, sorted.
func Types() []string { return slices.Sorted(maps.Keys(registry)) }

// Backups returns the types that are backed up.
func Backups() backup.Kinds {
	kinds := backup.Kinds{}
	for name, m := range registry {
		if m.Backup != nil {
			kinds[name] = m.Backup
		}
	}
	for _, name := range general.Types() {
		if row, _ := general.Lookup(name); row.Cluster {
			kinds[name] = backup.DatabaseCluster
		}
	}
	return kinds
}

// ReadActions returns the IAM actions that Read and the Terraform provider's refresh need, sorted.
// None of them reads a secret or an object.
func ReadActions() []string {
	var actions []string
	for _, m := range registry {
		actions = append(actions, m.Actions...)
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}
