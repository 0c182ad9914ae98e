package restype

import (
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// userType takes the agent to have the shadow library, as packaged ones do. Without it passwords are ignored.
func userType() *Type {
	all := attributes{
		"ensure": property(oneOf("present absent role")),
		"expiry": property(text("be a date as YYYY-MM-DD, or absent", matches(`^(absent|\d{4}-\d{2}-\d{2})$`))),
		"groups": property(holds("be the name of one group, with several in an array", func(v value.Value) bool {
			name := catalog.Word(v)
			return v.Kind() == value.KindArray || name != "" && !isDigits(name) && !strings.Contains(name, ",")
		})),
		"password": property(spelled("hold no colon", lacks(":"))),
		"uid":      property(spelled("be a number without a leading zero", isNoBrokenNumber)),
		"purge_ssh_keys": parameter(holds("be a Boolean, or absolute paths of key files", func(v value.Value) bool {
			word := catalog.Word(v)
			return word == "true" || word == "false" || !slices.ContainsFunc(catalog.Items(v), isNoKeyFile)
		})),
	}.and("allowdupe managehome system", boolean()).
		and("password_max_age password_min_age password_warn_days", property(spelled("be a number of days", isInteger))).
		and("attribute_membership auth_membership key_membership membership profile_membership role_membership", membership()).
		free(`attributes auths comment forcelocal gid home ia_load_module iterations keys loginclass name profiles project provider
			roles salt shell`)
	return describe(Type{Name: "user", Automatic: userRelations}, all, nil)
}

func membership() attribute { return parameter(oneOf("inclusive minimum")) }

// isNoBrokenNumber fails what looks like a number and is none to Ruby, which reads 08 as octal.
func isNoBrokenNumber(text string) bool {
	_, err := strconv.ParseInt(text, 0, 64)
	return err == nil || text == "" || strings.Trim(text, "-0123456789") != ""
}

func isInteger(text string) bool { return isDigits(strings.TrimPrefix(text, "-")) }

func isNoKeyFile(v value.Value) bool {
	name, _ := catalog.Text(v)
	return !IsAbsolute(name) && !strings.HasPrefix(name, "~/") && !strings.HasPrefix(name, "%h/")
}

func userRelations(found []Relation, r *catalog.Resource, c Catalog) []Relation {
	for _, gid := range catalog.Items(r.Get("gid")) {
		number := catalog.Word(gid)
		if !isDigits(number) {
			found = requiring(found, "Group", gid)
			continue
		}
		for _, group := range c.OfType("Group") {
			if catalog.Word(first(group.Get("gid"))) == number {
				found = append(found, Relation{Require, "Group", group.Title})
				break
			}
		}
	}
	for _, group := range catalog.Items(r.Get("groups")) {
		found = requiring(found, "Group", group)
	}
	return found
}

func groupType() *Type {
	all := attributes{
		"attribute_membership": membership(),
		"ensure":               ensurable(),
		"gid": property(holds("be a number", func(v value.Value) bool {
			return v.Kind() != value.KindString || isInteger(catalog.Word(v))
		})),
	}.and("allowdupe auth_membership system", boolean()).
		free("attributes forcelocal ia_load_module members name provider")
	return describe(Type{Name: "group"}, all, nil)
}

const hostKeyTypes = `ssh-dss ssh-rsa ssh-ed25519 ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 ecdsa-sha2-nistp521
	sk-ecdsa-sha2-nistp256@openssh.com sk-ssh-ed25519@openssh.com dsa rsa ed25519 ecdsa-sk ed25519-sk`

// keyType takes the types of plain keys and, if certificates is set, those of their certificates.
func keyType(certificates bool) check {
	plain := oneOf(hostKeyTypes)
	certificate := matches(`^(ssh-(rsa|dss|ed25519)|ecdsa-sha2-nistp(256|384|521))-cert-v01@openssh\.com$`)
	return holds("be a key type, such as ssh-ed25519 or ssh-rsa", func(v value.Value) bool {
		return plain(v) == "" || certificates && certificate(catalog.Word(v))
	})
}

func authorizedKeyType() *Type {
	all := attributes{
		"drop_privileges": boolean(),
		"ensure":          ensurable(),
		"key":             property(text("be the key alone, without its type, a comment or any white space", lacks(whitespace))),
		"options":         property(text(`be one option, as name or name="value"`, matches(`^[-\w]+(=".*")?$`))),
		"type":            property(keyType(true)),
	}.free("name provider target user")
	automatic := func(found []Relation, r *catalog.Resource, _ Catalog) []Relation {
		return requiring(found, "User", first(r.Get("user")))
	}
	return describe(Type{Name: "ssh_authorized_key", Automatic: automatic}, all, func(r *catalog.Resource) *Refusal {
		if r.Get("user") == nil && r.Get("target") == nil {
			return refuse("", "it has neither a user nor a target")
		}
		return nil
	})
}

func sshkeyType() *Type {
	all := attributes{
		"ensure":       ensurable(),
		"host_aliases": property(text("be one name, with several in an array", lacks(whitespace+","))),
		"name":         parameter(text("be one host name", lacks(whitespace+","))),
		"type":         parameter(keyType(false)),
	}.free("key provider target")
	return describe(Type{Name: "sshkey", Namevars: []string{"name", "type"}, Patterns: parseSshkeyTitle}, all, nil)
}

func parseSshkeyTitle(title *value.String) ([]catalog.Param, bool) {
	at := strings.IndexByte(title.Text, '@')
	if at < 0 {
		return []catalog.Param{{Name: "name", Value: title}}, title.Text != ""
	}
	return []catalog.Param{
		{Name: "name", Value: title.Slice(0, at)},
		{Name: "type", Value: title.Slice(at+1, len(title.Text))},
	}, true
}
