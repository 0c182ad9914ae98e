package secret

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for _, name := range strings.Fields(`db::root_password apiKey dbpassword2 private_key db_password_prod password_root
		secret_key_base preshared_key adminpw PrivateKey AWS_SECRET_ACCESS_KEY profile::secrets::db token_github api_key_v2
		erlang_cookie requirepass masterauth wpa_psk secret_id APIToken passwordhash`) {
		if !IsName(name) {
			t.Errorf("%s is not a secret's name", name)
		}
	}
	for _, name := range strings.Fields(`password_file proxy_pass ssh_key bypass bypass_hosts passenger_pool keyboard compass
		tokenizer secretary server_tokens token_ttl PasswordAuthentication NOPASSWD secret_user_name tls_protocols public_key passive_mode`) {
		if IsName(name) {
			t.Errorf("%s is a secret's name", name)
		}
	}
}

// Each example has its secrets between « and ».
var examples = []string{
	"postgres://app:«hunter2»@db/shop and https://a:«p@ss»@b/c, ftp://a:«p/ss»@b",
	"https://free.example.com:8443/el9/a@b ssh://git@example.com/a puppet:///modules/a/b@.service",
	"https://«0123456789abcdef0123456789»@example.com/repo",
	"[client]\r\nuser=reporter\r\npassword=«two words»\r\nPrivateKey = «abc=»\r\n",
	"PGPASSWORD=«x1» psql -h db", "export API_TOKEN='«a b»' && run", "DB_PASSWORD= run", "run --password=«x» --user=me",
	"run --api-key «abc» --password-file /a", "https://example.com/?token=«abc»&page=2", "Server=a;Password=«x»;Pool=1",
	`{"password": "«a\"b»", "pool": "large", "tokens": [«"a", "b"»], "credentials": {"user": "me"}}`,
	`sh -c "echo {\"password\": \"«x»\"}"`,
	"db:\n  password: «x»\n  secret: |\n    «one»\n    «two»\n  host: h\n",
	"$config['db_password'] = '«x»';", "define('DB_PASSWORD', '«x»');", ":password => '«x»', :user => 'u'",
	"<password>«x»</password><user>u</user>", `<property name="password" value="«x»"/>`,
	"requirepass «x»\nbindpw «y» # the old one\nkey a { secret \"«z»\"; };", "machine h login me password «x» account a",
	`curl -H "Authorization: Bearer «abc»" https://example.com`, "curl -s -u me:«x» https://example.com", "mysql -u root -p«x» db",
	"CREATE USER a IDENTIFIED BY '«x»'", "ALTER ROLE a PASSWORD '«x»'",
	"-----BEGIN RSA PRIVATE KEY-----\n«AAAA\nBBBB»\n-----END RSA PRIVATE KEY-----\n-----BEGIN CERTIFICATE-----\nCCCC\n-----END CERTIFICATE-----",
	`{"k": "-----BEGIN PRIVATE KEY-----\n«AAAA\nBBBB»\n-----END PRIVATE KEY-----\n"}`,
	"-----BEGIN PGP PRIVATE KEY BLOCK-----\n«AAAA»\n", "-----BEGIN OpenVPN Static key V1-----\n«00ff»\n-----END OpenVPN Static key V1-----",
	"alice:«$apr1$saltsalt$0123456789abcdefghijkl»", "root:«$6$salt$0123456789abcdefghijkl»:19000:0", "bob:{SHA}«0123456789abcdefghij=»",
	"login «gh" + "p_" + strings.Repeat("a1B", 12) + "».", "«gl" + "pat-" + strings.Repeat("a1B2", 5) + "»", "id «AK" + "IA" + strings.Repeat("A2", 8) + "»",
	"«xo" + "xb-1234567890-1234567890-" + strings.Repeat("aB1", 8) + "»",
	strings.Repeat("0a", 32) + "  tool.tar.gz", "ssh-ed25519 " + strings.Repeat("AAAAC3Nz", 8) + " me@host",
	"passwd: files systemd\npassword requisite pam_pwquality.so retry=3\n%admin ALL=NOPASSWD: /usr/bin/true\n",
	"PasswordAuthentication no\nPermitEmptyPasswords no\nPASS_MAX_DAYS 99999\npass in all\n# Set the password here\n",
	"token = get_token(args)\nconnect(password=args.password)\nmy $password = $ENV{PW};\nPW=`pwgen`\npassword = «abc(1)»\npw = «$ecret»\n",
	"password=${DB_PASS}\nTOKEN=$TOKEN run\nsecret = <%= @secret %>\nprivate_key = /etc/ssl/a.pem\ngrep a /etc/passwd b\n",
}

var brackets = strings.NewReplacer("«", "", "»", "")

func TestFind(t *testing.T) {
	for _, want := range examples {
		text := brackets.Replace(want)
		got := text
		spans := Find(text)
		for i := len(spans) - 1; i >= 0; i-- {
			got = got[:spans[i].Start] + "«" + got[spans[i].Start:spans[i].End] + "»" + got[spans[i].End:]
		}
		if got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if masked := Masked(text); Masked(masked) != masked {
			t.Errorf("masking %q again gives %q", masked, Masked(masked))
		}
	}
}

func TestProseKeepsItsWords(t *testing.T) {
	for text, want := range map[string]string{
		"parameter db_password: expects a String": "parameter db_password: expects a String",
		"password => $secret,":                    "password => $secret,",
		"Exec[run TOKEN=abc a://b:c@d] fails":     "Exec[run TOKEN=(sensitive) a://b:(sensitive)@d] fails",
	} {
		if got := Replace(text, FindInProse(text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSpansLieWithinAnyText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := ""
		for range 3 {
			example := brackets.Replace(examples[random.IntN(len(examples))])
			start := random.IntN(len(example))
			text += example[start : start+random.IntN(len(example)-start+1)]
		}
		done := 0
		for _, span := range Find(text) {
			if span.Start < done || span.End <= span.Start || span.End > len(text) {
				t.Fatalf("%q has the span %v", text, span)
			}
			done = span.End
		}
	}
}

func BenchmarkFind(b *testing.B) {
	text := strings.Repeat("server {\n  listen 443 ssl;\n  server_name shop.example.com;\n  proxy_pass https://backend.example.com/a;\n}\n", 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		find(text, true)
	}
}
