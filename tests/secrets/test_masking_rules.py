"""What is a secret and what is not. Tokens are put together here, so that no scanner takes them for real ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memory.secrets.masking import mask, mask_command, storable
from agent_memory.secrets.names import MASK

KEY = "PRIVATE " + "KEY"
WORD = "swordfish"
ODD = "Wal" + "rus#2031"
HEX = "9f3c07d1" + "b2e84a65" + "c0d97e13" + "5ab6f248"
RANDOM = "q7Zr4Tn1" + "VbK9xLm2" + "Wd8Hs3Jp" + "6YcF0gNt"

ANY_WORD = r"""
DB_PASSWORD={}
API_KEY_STAGE={}
PGPASSWORD={} psql -h db
export API_TOKEN="{}"
  - SMTP_PASS={}
ENV DB_PASSWORD="{}"
password: {}
password = {}
  passphrase: '{}'  # of the backup
password      = "{}"
password: str = "{}"
const PASSWORD: &'static str = "{}";
var password string = "{}"
char password[] = "{}";
Dim password As String = "{}"
#define WIFI_PASSWORD "{}"
os.environ["API_KEY"] = "{}"
$config['db']['password'] = '{}';
:password => '{}',
connect(user="app", password="{}")
source.setPassword("{}");
define('DB_PASSWORD', '{}');
props.put("password", "{}");
os.getenv("DB_PASSWORD", "{}")
const secret = process.env.SESSION_SECRET || '{}';
{"user":"app","password":"{}"}
{\"password\": \"{}\"}
{\\\"client_secret\\\":\\\"{}\\\"}
<password>{}</password>
<string name="api_key" translatable="false">{}</string>
<add key="SmtpPassword" value="{}" />
<key>Password</key><string>{}</string>
{"name": "DB_PASSWORD", "value": "{}"}
Server=db;Uid=app;Pwd={};Encrypt=True
jdbc:postgresql://db/shop?user=app&password={}&ssl=true
spring.datasource.password={}
db.password = {}
./run --password={} --verbose
redis://:{}@cache:6379
db.example.org:5432:shop:app:{}
{"api key": "{}"}
{"access_token": "{}"}
signing_key = "{}"
app:{}@tcp(db:3306)/shop
CREATE USER app WITH PASSWORD '{}';
ALTER USER app IDENTIFIED BY '{}';
curl -u admin:{} localhost
**Password:** {}
Password: `{}`
user: admin, password: {}
The wifi password: {}.
my password is "{}"
数据库密码：{}
пароль: {}
"""
AN_ODD_WORD = r"""
STRIPE_KEY={}
login: admin / {}
user: admin, pass: {}
my password is {}
The password for the staging database is {}, for now.
I changed the admin password to {}.
the wifi password's {}
log in as admin with password {} and look
password (staging): {}
password for the VPN: {}
the API key is {}
数据库密码是{}，别告诉别人
пароль от базы: {}
| password | {} |
machine example.org login app password {}
requirepass {}
use {} as the password
the password I set yesterday is {}
htpasswd -cb users admin {}
echo "app:{}" | chpasswd
password: ${DB_PASSWORD:-{}}
password := []byte("{}")
let password = String::from("{}");
$password = ConvertTo-SecureString "{}" -AsPlainText
if password == "{}":
requests.get(url, auth=("app", "{}"))
smtp.login("app@example.org", "{}")
mysql -u root -p{} shop
ALTER USER app IDENTIFIED BY {} ACCOUNT UNLOCK;
keytool -storepass {} -list
deploy --token {}
use TOKEN: {} for now
{default_pass, <<"{}">>}
"""
ONLY_OPAQUE = r"""
key = "{}"
MAPS_KEY: {}
https://example.org/v1?key={}&q=1
curl -H "X-Api-Key: {}" localhost
{"Authorization": "Bearer {}"}
headers.set("Authorization", "Token {}")
Cookie: session={}
Cookie: theme=dark; sessionid={}
//registry.example.org/:_authToken={}
the token is {}
my maps key is {}
GH_PAT={}
api_keys = ["{}"]
Here is the access token for the staging cluster: {}
GITHUB_TOKEN_FOR_CI={}
https://{}@example.org/repo.git
"""
ON_TWO_LINES = [
    "- name: DB_PASSWORD\n  value: {}",
    "password: >-\n  {}\nuser: app",
    'API_KEY = (\n    "{}"\n)',
    'variable "db_password" {\n  default = "{}"\n}',
    'variable "db_password" {\n  type    = string\n  default = "{}"\n}',
    "The password:\n\n```\n{}\n```",
]


def cases(templates, *secrets):
    return [(template, secret) for template in templates.strip("\n").split("\n") for secret in secrets]


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *cases(ANY_WORD, WORD, ODD, HEX, RANDOM),
        *cases(AN_ODD_WORD, ODD, "hunter2", RANDOM),
        *cases(ONLY_OPAQUE, HEX, RANDOM),
        *((template, secret) for template in ON_TWO_LINES for secret in (ODD, RANDOM)),
        *cases('password = "{}"', "$Tr0ng!pass", "two words", "a(b)9[c];d", "48213907", "Password123", "it's-m1ne"),
        *cases("DB_PASSWORD={}", "p@ss&w0rd;x", "Xk9(mP2#vL", "#h4sh!tag", "/" + RANDOM + "+/==", RANDOM * 40),
        *cases('password = "{}"', "2024summer", "john.doe.pw", "your2024dog", "SUPER_1", "my-very-secret-password"),
        *cases("DB_PASSWORD={}", "john.doe", "12345abc"),
        *cases("password: {}", "MyDogRex", "my_dog_rex"),
        *cases('token = "{}"\nAuthorization: Bearer {}', "abcdefghijklmnop"),
        ("postgres://app:{}@db/shop", RANDOM[:9] + "/" + RANDOM[9:]),
        ("passphrase: {}", "correct horse battery staple"),
        ("with the api key I made today {}", RANDOM),
        ("İİİ password={}", ODD),
    ],
)
def test_only_the_value_is_masked(template, secret):
    assert mask(template.replace("{}", secret)) == template.replace("{}", MASK)


@pytest.mark.parametrize(
    "token",
    [
        *(prefix + RANDOM for prefix in ("ghp_", "sk-" + "ant-api03-", "sk_" + "live_", "glpat-", "hf_", "AIza")),
        "ghp_" + "a" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "xoxb-" + "1234567890-" + "abcdefghijkl",
        "SG." + RANDOM[:22] + "." + RANDOM,
        "eyJ" + RANDOM + ".eyJ" + RANDOM + "." + RANDOM,
        "7301948265:" + "AA" + RANDOM + "x",
        "MTI" + RANDOM[:23] + "." + RANDOM[:6] + "." + RANDOM,
        "key-" + HEX,
        "syt_" + RANDOM,
        "ATATT" + RANDOM + "=" + HEX[:8].upper(),
    ],
)
def test_a_providers_token_needs_no_name(token):
    for template in ("Use {}.", "用{}吧", '"a\\n{}"', "https://example.org/{}/send"):
        assert mask(template.format(token)) == template.format(MASK)


INNOCENT = rf"""
token = await getToken()
OpenAI(api_key=api_key)
Token::new(1)
tests_pass: 145
tests_pass: 1450
One token = one vote
token = tokens[0]
token = parse(26)
self.password = password
password = password2
password = form.cleaned_data["password1"]
password = getpass("Password: ")
api_key = settings.API_KEY_V2
login(user=name, password=pw)
connect(password=supplied, host=host)
    password: string;
    password: Option<String>,
    privateKey: Uint8Array;
    privateKey: testP256PrivateKey,
password: String!
password: SecretStr
password = typedByUser
    user.Password = digest
const SIGNING_KEY = E2E_PREFIX + name;
connect(PASSWORD=settings.db)
passphrase: &[u8]
token = /(?:\A|,)\s*close2/i
x.withCredentials=!0),x.send(1)
metaKey:e.ctrlKey&&!e.altKey
Password: %3$s
'secret': '\u3299\ufe0f',
autocomplete_password = "current-password"
key="-----BEGIN {KEY}-----\nXXXX\n-----END {KEY}-----"
def login(password: str = None, token: bytes = b""):
url = "?password=" + password + "&next=1"
print("password: ", shown, "done")
PASSWORD = "password"
PASSWORD_KEY = "db.password"
password: "Enter your password"
"password": "Must be 8 characters or more."
"password": "密码"
password=$DB_PASSWORD
password: "{{{{ vault_db_password }}}}"
token: ${{{{ secrets.GITHUB_TOKEN }}}}
PASSWORD=$(cat /run/secrets/db)
set PASSWORD=%DB_PASS%
API_KEY=<your key>
API_KEY=your-api-key-here
OPENAI_API_KEY=sk-...
password=********
DB_PASSWORD=
PRIVATE_KEY=~/.ssh/id_ed25519
ssl_key = "certs/server2.pem"
PWD=/home/mira/shop2
SSH_AUTH_SOCK=/tmp/ssh-{RANDOM}/agent.1
postgres://user:{"password"}@localhost/shop
data:image/png;base64,{RANDOM}Token9{RANDOM * 9}
http://localhost:3000?email=mira@example.org
MAX_TOKENS=1000000
TOKEN_TTL=3600s
SORT_KEY=created_at2
CACHE_KEY={HEX}
public_key = "{RANDOM}"
next_page_token: {RANDOM}
key_id = "{HEX}"
redisKey = "session:123"
key: "user42"
--- PASS: TestE2E_AutoCommit (13.48s)
Fixed the token refresh in {HEX}
The password is hashed with argon2id.
The password is stored in 1Password.
The password is 12 characters long.
The token is base64-encoded.
Password: must be long
Password reset: done
password: required
The secret is marmalade77
Remember this secret: marmalade77
Changed password hashing to bcrypt12
Reset password PROJ-1234
Fix the password bug (#4821)
a monkey = "banana42"
npm_config_registry_override and sk-learn-compatible-estimators
"""


@pytest.mark.parametrize("text", INNOCENT.strip("\n").split("\n"))
def test_code_placeholders_and_prose_are_left_alone(text):
    assert mask(text) == text


PIECES = [
    *"""password token API_KEY secret key = : " ' ` \\ ( ) , ; <private> </private> <Private> :// @ is -p""".split(),
    *(" ", "\n", "\n# A\n", "mysql ", "Bearer ", "ghp_", MASK, WORD, ODD, HEX, RANDOM),
    *(f"-----{edge} {KEY}-----" for edge in ("BEGIN", "END")),
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_lines_keep_their_numbers_and_a_second_masking_changes_nothing(text):
    for masking in (mask, mask_command):
        masked = masking(text)
        assert masked.count("\n") == text.count("\n") and masking(masked) == masked
    assert mask(storable(text)) == storable(text)
