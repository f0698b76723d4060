package resource

import (
	"strconv"
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/tf"
)

func writeMutualTLS(out *output, b *tf.Body, m types.MutualAuthenticationAttributes) {
	out.Compare(properties{"MutualAuthentication.Mode": m.Mode, "MutualAuthentication.TrustStoreArn": m.TrustStoreArn})
	switch mode := orZero(m.Mode); mode {
	case "", "off":
	case "verify":
		out.Only("its mutual TLS", m, "Mode", "TrustStoreArn", "TrustStoreAssociationStatus", "IgnoreClientCertificateExpiry", "AdvertiseTrustStoreCaNames")
		b.Block("mutual_authentication").
			String("mode", mode).
			Ref("trust_store_arn", m.TrustStoreArn).
			Bool("ignore_client_certificate_expiry", m.IgnoreClientCertificateExpiry).
			Unless("advertise_trust_store_ca_names", m.AdvertiseTrustStoreCaNames, types.AdvertiseTrustStoreCaNamesEnumOff)
	default:
		b.Block("mutual_authentication").String("mode", mode)
	}
}

type liveTrustStore struct {
	Name string
	Tags map[string]string
}

var _ = define("AWS::ElasticLoadBalancingV2::TrustStore", spec[liveTrustStore]{
	Proof:   plannedOnAddition,
	Covers:  []string{"Name", "CaCertificatesBundleS3Bucket", "CaCertificatesBundleS3Key", "CaCertificatesBundleS3ObjectVersion", "Tags"},
	Actions: []string{"elasticloadbalancing:DescribeTrustStores", "elasticloadbalancing:DescribeTags"},
	Missing: []string{"TrustStoreNotFound"},
	Read:    batched(elbTagged, readTrustStores),
	Map: func(out *output, r *source, s liveTrustStore) {
		// Protected because the bundle that it was made from may be gone or changed.
		store := out.ImportBy("aws_lb_trust_store", "arn", r.PhysicalID).Protect()
		store.String("name", s.Name).Tags(s.Tags)
		writeUpload(out, store, "ca_certificates_bundle_s3_", r.Properties, "CaCertificatesBundleS3")
	},
})

// writeUpload takes from the template the object that AWS copied its certificates or revocations from.
func writeUpload(out *output, resource *tf.Resource, argument string, declared cfn.Value, property string) {
	const unread = "AWS keeps a copy, and does not tell where it came from. Take this out to upload another"
	bucket, key, version := declared.Get(property+"Bucket").Plain(), declared.Get(property+"Key").Plain(), declared.Get(property+"ObjectVersion").Plain()
	if bucket == "" || key == "" || version == "" && !declared.Get(property+"ObjectVersion").Absent() {
		out.Block("its template does not tell the object in S3 that it was made from, which Terraform requires")
	}
	resource.Ignore(argument+"bucket", unread).Ignore(argument+"key", unread).RefTo(argument+"bucket", "aws_s3_bucket", bucket).String(argument+"key", key)
	if version != "" {
		resource.Ignore(argument+"object_version", unread).String(argument+"object_version", version)
	}
}

func readTrustStores(c *calls, arns []string) map[string]liveTrustStore {
	client := elb.NewFromConfig(c.cfg)
	stores := askAll(c, elb.NewDescribeTrustStoresPaginator(client, &elb.DescribeTrustStoresInput{TrustStoreArns: arns}),
		func(page *elb.DescribeTrustStoresOutput) []types.TrustStore { return page.TrustStores })
	tags := elbTags(c, client, arns)
	live := map[string]liveTrustStore{}
	for _, store := range stores {
		live[orZero(store.TrustStoreArn)] = liveTrustStore{orZero(store.Name), tags[orZero(store.TrustStoreArn)]}
	}
	return live
}

var _ = define("AWS::ElasticLoadBalancingV2::TrustStoreRevocation", spec[types.DescribeTrustStoreRevocation]{
	Proof:   plannedOnAddition,
	Covers:  []string{"TrustStoreArn", "RevocationContents.{RevocationType,S3Bucket,S3Key,S3ObjectVersion}"},
	Actions: []string{"elasticloadbalancing:DescribeTrustStoreRevocations"},
	Missing: []string{"TrustStoreNotFound", "RevocationIdNotFound"},
	Read:    each(readRevocation),
	Map: func(out *output, r *source, live types.DescribeTrustStoreRevocation) {
		lists := r.property("RevocationContents").Items()
		out.Unsupported(len(lists) > 1, "several revocation lists under one id")
		list := first(lists)
		revocation := out.Import("aws_lb_trust_store_revocation", orZero(live.TrustStoreArn)+","+tf.Text(live.RevocationId)).Protect()
		revocation.Ref("trust_store_arn", live.TrustStoreArn)
		writeUpload(out, revocation, "revocations_s3_", list, "S3")
	},
})

func readRevocation(c *calls, r *source) types.DescribeTrustStoreRevocation {
	number, store, _ := strings.Cut(r.PhysicalID, "|")
	id, err := strconv.ParseInt(number, 10, 64)
	c.failIf(err != nil || store == "", unknownPhysicalID(r))
	return sole(c, ask(c, elb.NewFromConfig(c.cfg).DescribeTrustStoreRevocations, elb.DescribeTrustStoreRevocationsInput{
		TrustStoreArn: &store, RevocationIds: []int64{id},
	}).TrustStoreRevocations)
}

var _ = writes("aws_lb_trust_store").in(balancersFile, 4).order("ca_certificates_bundle_s3_bucket ca_certificates_bundle_s3_key")
var _ = writes("aws_lb_trust_store_revocation").in(balancersFile, 4).order("trust_store_arn revocations_s3_bucket revocations_s3_key")
