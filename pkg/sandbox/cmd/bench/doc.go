// Command bench measures ecsodus in the sandbox, prints each figure beside its target, and writes them to out/bench.json.
// It is what `make bench` runs, in about 90 minutes on two cores. A figure that was not measured is null, and not met.
// A missed target does not fail the command; a part that cannot run does. Logs and profiles are in .sandbox/bench/.
//
// # Method
//
//   - peer times inventory, report and generate against the Python ecsodus, at 50 ms a call. That is installed from PyPI into
//     a temporary folder. If it cannot read the usual app, the corpus's smaller ones are tried.
//   - steps times the same commands on the usual app and the large one, also under rate limits: 5 requests a second to
//     Route 53, and a guessed 10 to CloudFormation.
//   - limit runs them once on the usual app, grown to 999 stacks.
//   - fleet times a survey of thirty apps of five stacks against their inventories, under the same limits.
//   - migrate, workflow and large each run a whole migration, also with 5 s for each stack operation, and then the demo's checks.
//     The first uses `ecsodus migrate`, and counts the account's set-up.
//
// The two of a pair take turns to go first, and a figure is the median of the pairs' ratios. Each CLI has one untimed run
// beforehand. A migration's floor is the time during which any Terraform process runs, plus the longest chain of stack
// operations. A handler's memory is its peak resident size, which is measured on Linux only.
//
// moto answers on one core, which holds back a caller that asks in parallel. The sandbox's pages are far smaller than
// AWS's, and it is polled every second where a deployment's default is 10.
//
// # Figures
//
// All are from two cores with 24 GiB. The usual app is the corpus's shop, and the large one has 120 stacks and 2,314 resources.
// The comparison with the peer is from three pairs, and the rest from one run each.
//
//	A whole migration        length   Terraform   stack operations   over the floor   target
//	workflow, usual app      248 s    111 s       60 s               1.45             1.25, missed
//	migrate, usual app       268 s    121 s       65 s               1.44             1.15, missed
//	workflow, large app      931 s    357 s       61 s               2.23             1.5, missed
//
// On the usual app, three readings of it that nothing can run beside take about 30 s. Most of the rest above the floor is
// the gaps between twelve waves: a poll, a look at health, and each stack's fresh checks. migrate polls every two seconds.
//
// CloudFormation's rate bounds the large app. Its 5,330 calls take 533 s at ten a second, where the target leaves 270 s
// outside Terraform. They are the gates' fresh reads, and the polls of each stack and change set.
//
//	The workflow             usual app   large app   target
//	largest handler          125 MB      356 MB      under 512
//	history events           255         255         under 2,500
//	stack operations at once 6           16          2 to 100
//
//	inventory, report and generate
//	length                   13 s        101 s       at most 12 times as long
//	peak memory              143 MB      441 MB      at most 12 times as much
//
// generate takes 795 MB at 999 stacks, and misses its target of 500. While fates are decided, the inventory (70 MB),
// every parsed template (130 MB) and every mapped resource (140 MB) are alive at once. The rest is the program itself and
// the collector's room: with less it took twice as long or more, and still missed. Roots would have to be written one at a time.
//
// A survey of thirty apps takes 57 s, and their inventories 56 s. The target is twice theirs.
//
//	Against the Python ecsodus 0.2.3   ecsodus       the peer      target
//	inventory                          3.5 s         20.0 s        5 times faster
//	report                             0.24 s        10.4 s        10 times faster
//	generate                           0.31 s        11.7 s        10 times faster
//	calls for imports, on shop         624 for 271   340 for 106   no more for each
//	the same on hello                  172 for 67    96 for 44     missed
//
// The extra calls on hello ask who imports each export, look for bucket settings that Terraform would drop, and read roles.
// The first two have no batch, and IAM's would read every policy in the account.
//
// # The limit of 1,000 stacks
//
// No migration of that size was measured. Scaled from the large app, with a minute for each stack operation, it would take two
// to three hours. Its largest handler scales to 2,200 MB, of which up to half is the collector's room. A function has 1,769,
// and collects harder as it nears four fifths of that.
package main
