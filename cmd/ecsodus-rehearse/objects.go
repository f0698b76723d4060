package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"ecsodus/pkg/cleanup"
	"ecsodus/pkg/cloud"
)

// object is something that may outlive its stack.
type object struct {
	name string
	// missing lists the error codes with which its service says that it is gone, and busy those with which
	// it says that it cannot be deleted yet.
	missing, busy []string
	read, delete  func(context.Context) error
}

// errGone stands for a missing object's error code, where a service answers with an empty list instead.
var errGone = errors.New("it is gone")

func goneIf(gone bool, err error) error {
	if gone && err == nil {
		return errGone
	}
	return err
}

func (o object) isMissing(err error) bool {
	return errors.Is(err, errGone) || cloud.Answered(err, o.missing...)
}

func (o object) exists(ctx context.Context) (bool, error) {
	err := o.read(ctx)
	if err != nil && !o.isMissing(err) {
		return false, fmt.Errorf("reading %s: %w", o.name, err)
	}
	return err == nil, nil
}

func (o object) remove(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var err error
	expired := poll(ctx, func() (bool, error) {
		err = o.delete(ctx)
		return !cloud.Answered(err, o.busy...), nil
	})
	if err != nil && !o.isMissing(err) {
		return fmt.Errorf("deleting %s: %w", o.name, errors.Join(err, expired))
	}
	return nil
}

// appObjects lists all that the app's stacks hold, each before what it needs.
func (r *rehearsal) appObjects() []object {
	service := []object{r.service(), r.taskDefinition(), r.alarm(), r.loadBalancer(), r.targetGroup(), r.cluster(), r.logGroup()}
	return slices.Concat(service, r.networkObjects(), []object{
		r.function(r.app + counterFunction),
		r.secret(r.app + originalSecret), r.secret(r.app + copiedSecret),
		r.role(r.app + taskExecutionRole), r.role(r.app + handlerRole), r.role(r.app + serviceRole),
		r.role(r.app + executionRole), r.role(r.app + administrationRole),
		r.bucket(r.app + artifactBucket),
	})
}

// failure keeps only the error of a call.
func failure[T any](_ T, err error) error { return err }

// call makes a request of an SDK client each time that it is used, and keeps only the error.
func call[In, Out, Option any](operation func(context.Context, In, ...Option) (Out, error), input In) func(context.Context) error {
	return func(ctx context.Context) error { return failure(operation(ctx, input)) }
}

// listing is call for a request whose answer has items.
func listing[In, Out, Option, T any](operation func(context.Context, In, ...Option) (Out, error), input In, items func(Out) []T) func(context.Context) ([]T, error) {
	return func(ctx context.Context) ([]T, error) {
		out, err := operation(ctx, input)
		if err != nil {
			return nil, err
		}
		return items(out), nil
	}
}

// listed makes o stand for all the items of a list, which has so many while none is gone.
func listed[T any](o object, count int, list func(context.Context) ([]T, error), remove func(context.Context, T) error) object {
	o.read = func(ctx context.Context) error {
		found, err := list(ctx)
		return goneIf(len(found) < count, err)
	}
	o.delete = func(ctx context.Context) error {
		found, err := list(ctx)
		for _, item := range found {
			if err == nil {
				err = remove(ctx, item)
			}
		}
		return err
	}
	return o
}

func (r *rehearsal) function(name string) object {
	client := lambda.NewFromConfig(r.cfg)
	return object{
		name: "function " + name, missing: []string{"ResourceNotFoundException"},
		read:   call(client.GetFunctionConfiguration, &lambda.GetFunctionConfigurationInput{FunctionName: &name}),
		delete: call(client.DeleteFunction, &lambda.DeleteFunctionInput{FunctionName: &name}),
	}
}

func (r *rehearsal) secret(name string) object {
	client := secretsmanager.NewFromConfig(r.cfg)
	return object{
		name: "secret " + name, missing: []string{"ResourceNotFoundException", "InvalidRequestException"},
		// Unlike a description, a value is refused as soon as the secret is marked for deletion.
		read:   call(client.GetSecretValue, &secretsmanager.GetSecretValueInput{SecretId: &name}),
		delete: call(client.DeleteSecret, &secretsmanager.DeleteSecretInput{SecretId: &name, ForceDeleteWithoutRecovery: aws.Bool(true)}),
	}
}

func (r *rehearsal) parameter(name string) object {
	client := ssm.NewFromConfig(r.cfg)
	return object{
		name: "parameter " + name, missing: []string{"ParameterNotFound"},
		read:   call(client.GetParameter, &ssm.GetParameterInput{Name: &name}),
		delete: call(client.DeleteParameter, &ssm.DeleteParameterInput{Name: &name}),
	}
}

func (r *rehearsal) role(name string) object {
	return object{
		name: "role " + name, missing: []string{"NoSuchEntity"},
		read:   call(iam.NewFromConfig(r.cfg).GetRole, &iam.GetRoleInput{RoleName: &name}),
		delete: func(ctx context.Context) error { return cleanup.DeleteRole(ctx, r.cfg, name) },
	}
}

func (r *rehearsal) bucket(name string) object {
	return object{
		name: "bucket " + name, missing: []string{"NotFound", "NoSuchBucket"},
		read: call(cloud.S3(r.cfg).HeadBucket, &s3.HeadBucketInput{Bucket: &name}),
		delete: func(ctx context.Context) error {
			if _, err := cleanup.Erase(ctx, r.cfg, r.account, name, ""); err != nil {
				return err
			}
			return failure(cloud.S3(r.cfg).DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: &name, ExpectedBucketOwner: &r.account}))
		},
	}
}
