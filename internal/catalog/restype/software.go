package restype

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

func packageType() *Type {
	all := attributes{
		"configfiles": parameter(oneOf("keep replace")),
		"ensure":      property(spelled("be installed, latest, absent, purged or a version", isNotEmpty)),
		"mark":        property(oneOf("hold none")),
		"name":        parameter(text("be a string", anything)),
	}.and("allowcdrom reinstall_on_refresh", trueOrFalse()).
		and("install_options", property(holds("be strings or hashes", func(v value.Value) bool {
			return v.Kind() != value.KindInt && v.Kind() != value.KindBool
		}))).
		and("allow_virtual enable_only", boolean()).
		free(`adminfile category command description flavor install_only instance package_settings
			platform provider responsefile root source status uninstall_options vendor`)
	return describe(Type{
		Name:      "package",
		Namevars:  []string{"command", "name", "provider"},
		Refreshes: true,
		AgentKey:  packageKey,
		Automatic: packageRelations,
	}, all, validatePackage)
}

// packageKey stands in for the provider that the agent picks. As a title gives no provider, the agent
// finds no package by its name alone.
func packageKey(r *catalog.Resource) (string, bool) {
	parts := []string{"", r.Title, "(default)"}
	for i, namevar := range []string{"command", "name", "provider"} {
		if v := r.Get(namevar); v != nil {
			part, ok := keyPart(v)
			if !ok {
				return "", false
			}
			parts[i] = part
		}
	}
	return JoinKey(parts...), true
}

func packageRelations(found []Relation, r *catalog.Resource, _ Catalog) []Relation {
	found = requiring(found, "File", r.Get("responsefile"))
	found = requiring(found, "File", r.Get("adminfile"))
	if IsAbsolute(r.Text("source")) {
		found = requiring(found, "File", r.Get("source"))
	}
	return found
}

// providersUnable lists, for a value of ensure, the common providers that cannot reach it.
var providersUnable = map[string]string{
	"latest":    "windows",
	"purged":    "gem pip pip2 pip3 puppet_gem puppetserver_gem rpm windows zypper",
	"disabled":  "apt aptitude dnf dpkg gem pip pip2 pip3 puppet_gem puppetserver_gem rpm windows yum zypper",
	"a version": "dpkg",
}

func validatePackage(r *catalog.Resource) *Refusal {
	ensure := catalog.Word(first(r.Get("ensure")))
	provider := r.Text("provider")
	switch ensure {
	case "", "present", "installed", "latest", "disabled":
	case "absent", "purged":
		if isSet(r, "mark") {
			return refuse("mark", "it has a mark, although ensure is %s", ensure)
		}
	default:
		ensure = "a version"
	}
	if provider != "" && slices.Contains(strings.Fields(providersUnable[ensure]), provider) {
		return refuse("ensure", "ensure is %s, which the provider %s does not support", ensure, provider)
	}
	return nil
}

func serviceType() *Type {
	all := attributes{
		"enable": property(oneOf("true false manual mask delayed")),
		"ensure": property(oneOf("running stopped true false")),
		"path":   property(textOrList()),
	}.and("hasrestart hasstatus", trueOrFalse()).
		free(`binary control flags logonaccount logonpassword manifest name pattern provider restart start status
			stop timeout`)
	return describe(Type{Name: "service", Refreshes: true}, all, nil)
}
