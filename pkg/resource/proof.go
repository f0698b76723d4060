package resource

// proof says how a mapping was shown to import its type without a change, as the caveat that goes with that.
type proof string

const (
	// plannedOnMoto is a real plan against moto's own service, whose answers the sandbox may repair.
	plannedOnMoto proof = ""
	// plannedOnAddition is a real plan against an API that moto lacks, and that the sandbox adds.
	plannedOnAddition proof = "planned only against an imitation of its API that was written for ecsodus"
	// schemaOnly is terraform validate, and no plan.
	schemaOnly proof = "only checked against the provider's schema, and never planned"
)

// Caveat says why a type's mapping is less well proved than by a plan against moto's own service, or
// returns "" if it is not.
func Caveat(cloudFormationType string) string {
	if row, listed := lookUpRow(cloudFormationType); listed && !row.Proved {
		return "left to the provider, by a table that was only checked against the schemas"
	}
	return string(orZero(registry[cloudFormationType]).Proof)
}
