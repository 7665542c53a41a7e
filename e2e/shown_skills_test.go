//go:build unix

package e2e

const withSkillFolder = `mkdir -p skills/refunds
printf -- '---\ndescription: How to refund an order.\n---\nCheck the order first.\n' > skills/refunds/SKILL.md`

func init() {
	const installed = withSkillFolder + "\nfruxon tools import skills --yes"
	exampleSetUp["skills list"] = withSkillFolder
	exampleSetUp["skills show"], exampleSetUp["skills remove"] = installed, installed
}
