"""What is masked, and what is left readable. Keys are made at run time, so that no scanner finds one here."""

import random
import string
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from dsh_health.base.masking import SUSPECT, mask

HEX, LETTERS = "0123456789abcdef", string.ascii_letters + string.digits


def made_up(length, alphabet=LETTERS):
    return "".join(random.Random(length).choices(alphabet, k=length))


ANNOUNCED = [
    "curl https://shop.example \\\n  -u ann:{} -o out",
    "curl 'https://shop.example/?a=1&b=2' -u ann:{}",
    "curl https://shop.example/?a=1&b=2 --user ann:{}",
    "curl -d '{{\n\"a\": 1}}' -su ann:{} shop.example",
    'curl -sSLu "ann:{}" shop.example',
    "mysql -h db \\\r\n  -uroot -p{} shop",
    "docker login `\n  -u ann -p {}",
    "deploy --password \\\n  {} --fast",
    "redis-cli -h db -a {} ping",
    "sshpass -p {} ssh -p 22 db",
    "password        = {}",
    "password\t=\t{}",
    "db.password: {}",
    "{{password: {}, user: ann}}",
    'github_token = "{}"',
    "password: |\n  {}",
    "\x1b[1mpassword\x1b[0m: \x1b[32m{}\x1b[0m",
    "user=ann\\npassword={}\\nport=1",
    "<password>{}</password>",
    '<ApiKey type="plain">\n  {}\n</ApiKey>',
    '<add key="ClearTextPassword" value="{}" />',
    "- name: DB_PASSWORD\n  value: {}",
    '{{"pwd": "{}"}}',
    '{{\\"password\\":\\"{}\\"}}',
    "ENV DB_PASSWORD {}",
    "ARG NPM_TOKEN={}",
    "PGPASSWORD={} psql",
    "machine shop.example login ann password {}",
    "requirepass {}",
    "keytool -storepass {} -list",
    "http -a ann:{} shop.example",
    '<string name="api_key">{}</string>',
    "postgres://ann:{}@db:5432/shop",
    "https://shop.example/?user=ann&password={}&page=2",
    "curl -H 'X-Shop-Key: {}' shop.example",
    "Ocp-Apim-Subscription-Key: {}",
    "define('DB_PASSWORD', '{}');",
    'run(["deploy", "--password", "{}"])',
    'connect(user="ann", password="{}")',
    "**Password:** `{}`",
    "数据库密码是{}，请连接",
]
PASSWORDS = ["hunter2", "swordfish", "a/b&c#d9", "Tr0ub4dor&3", "p@ss;w0rd!", "abc(def9"]

PREFIXES = "sk- sk-ant-api03- sk_live_ ghp_ github_pat_ glpat- glrt- xoxb- xapp- pypi- npm_ hf_ AIza SG. dop_v1_ hvs."
PREFIXES += " shpat_ whsec_ lin_api_ ntn_ pplx- xai- GOCSPX- ATATT3 dckr_pat_ PMAK- sntryu_ LTAI AKID tvly- glsa_"
SHAPED = [
    *(("{}", prefix + made_up(24)) for prefix in PREFIXES.split()),
    *(("{}", prefix + made_up(32, HEX)) for prefix in ("dapi", "SK", "key-", "sk-", "shpss_", "pul-", "rubygems_")),
    ("{}", "AKIA" + made_up(16, string.ascii_uppercase)),
    ("{}", f"{made_up(32, HEX)}.{made_up(16)}"),
    ("{}", f"M{made_up(23)}.{made_up(6)}.{made_up(27)}"),
    ("{}", made_up(43, LETTERS + "--__")),
    ("key\x1b[32m{}\x1b[0m", "sk-" + made_up(20, HEX)),
    ("{}", "sk-\x1b[m\x1b[K" + made_up(20, HEX)),
    ("first\\n{}", "ghp_" + made_up(20)),
    ("next=a%3D{}", "sk-" + made_up(20, HEX)),
    ("İİİ {} İ", "sk-" + made_up(20, HEX)),
    ("https://hooks.slack.com/services/{}", f"T0{made_up(7, HEX)}/B0{made_up(8, HEX)}/{made_up(24, HEX)}"),
    ("https://discord.com/api/webhooks/{}", f"{made_up(18, string.digits)}/{made_up(30, HEX)}"),
    ("https://open.feishu.cn/open-apis/bot/v2/hook/{}", f"{made_up(8, HEX)}-{made_up(4, HEX)}-{made_up(12, HEX)}"),
    ("https://oapi.dingtalk.com/robot/send?access_token={}", made_up(64, HEX)),
    ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={}", made_up(32, HEX)),
    ("https://api.telegram.org/bot{}", f"{made_up(9, string.digits)}:AA{made_up(33, HEX)}"),
    ("the bot is 12345678:{}", "AA" + made_up(33, HEX)),
    ('"auth": "{}"', made_up(20)),
    ("maps_key = '{}'", made_up(32, HEX)),
]

HARMLESS = r"""
id = Column(Integer, primary_key=True)
def parse(token: str, password: Optional[str] = None) -> Token:
deploy --password "$TOKEN" --token ${TOKEN} --api-key %KEY% --secret $env:SECRET
TOKEN=$(gh auth token) API_KEY=`cat key` PASSWORD="${{ secrets.PASSWORD }}"
curl -u "$USER:$PASSWORD" -H "Authorization: Bearer $TOKEN" https://shop.example
headers = {"Authorization": f"Bearer {token}", "X-Api-Key": api_key}
postgres://ann:${DB_PASSWORD}@db/shop
password = getpass("Password: ")
self.password = password
connect(password=password, token=args.token)
api_key = os.environ["API_KEY"]
const token = await fetchToken();
sorted(rows, key=len); sort_key = "name"; cache_key: user-1
foreign_key="users.id", max_tokens=100, eos_token="</s>"
SyntaxError: Unexpected token: identifier
--- PASS: TestCart2 (0.00s)
pass=12 fail=0
cat: /etc/passwd: Permission denied
usage: login [--password PASSWORD] [--token <token>] [--password-stdin]
the password is wrong, and the token has expired
PWD=/app OLDPWD=/ SSH_KEY=~/.ssh/id PASSWORD_FILE=secret.txt
http://localhost:5173/@vite/client
docker run -u 1000:1000 --name mysql -p 3306:3306 mysql
curl shop.example && sort -u a:b
API_KEY=os.getenv("K"); login({ password: password })
cookie = jar.get(name)
commit 3f9a61c2b07e44d13f9a61c2b07e44d13f9a61c2 in task-1234567890 by sk-learn-pipeline
src/main/java/com/example/AbstractSingletonProxyFactoryBean2Test.java
""".strip().splitlines()
HARMLESS += ["rnb1k1nr/p2p1ppp/3B4/1p1NPN1P/6P1/3P1Q2/P1P1K3/q5b1", f'"integrity": "sha512-{made_up(86)}=="']


@pytest.mark.parametrize("carrier", ANNOUNCED)
def test_an_announced_password_goes_whole_and_nothing_else_does(carrier):
    assert {mask(carrier.format(password)) for password in PASSWORDS} == {carrier.format("***")}


@pytest.mark.parametrize(("carrier", "key"), SHAPED, ids=range(len(SHAPED)))
def test_a_key_is_known_by_its_shape(carrier, key):
    assert mask(f"see {carrier.format(key)} now") == f"see {carrier.format('***')} now"


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_code_stays_as_it_is(text):
    assert mask(text) == text


def test_masked_text_is_suspect_and_masking_it_again_changes_nothing():
    texts = [carrier.format("hunter2") for carrier in ANNOUNCED] + [carrier.format(key) for carrier, key in SHAPED]
    assert all(pc.match_substring_regex(pa.array(texts), SUSPECT).to_pylist())
    assert [mask(mask(text)) for text in texts] == [mask(text) for text in texts]


def test_a_private_key_leaves_its_lines_in_place():
    kind = "RSA PRIVATE KEY-----"
    assert mask(f"a\n-----BEGIN {kind}\nMIIB\n-----END {kind}\nb") == "a\n***\n***\n***\nb"


@pytest.mark.parametrize(("length", "alphabet"), [(32, LETTERS), (40, LETTERS + "+/"), (43, LETTERS + "-_")])
def test_nearly_every_random_word_is_known(length, alphabet):
    chance = random.Random(0)
    assert sum(mask("".join(chance.choices(alphabet, k=length))) == "***" for _ in range(1000)) >= 985


def test_a_value_of_any_length_goes_whole():
    assert mask('curl -u "ann:two words" shop.example') == 'curl -u "ann:***" shop.example'
    assert mask(f"password='{'a b ' * 5000}' token={'a1' * 5000} end") == "password='***' token=*** end"


@pytest.mark.parametrize("unit", ["password=", "key=", "curl -u ", "://a:", "sk-", "\x1b[0m", "mysql -p", "Cookie: a="])
def test_the_steps_grow_no_faster_than_the_text(unit):
    def calls(repeats):
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            mask(unit * repeats)
        finally:
            sys.setprofile(None)
        return len(events)

    calls(100)  # compiles the patterns
    assert calls(1000) <= 12 * calls(100)


@pytest.mark.parametrize("carrier", ["log in as admin with {}", "Login with ann / {} now", "sign in as ann and {}"])
def test_a_password_that_follows_a_user_in_prose_goes(carrier):
    assert mask(carrier.format("Tr0ub4dor&3")) == carrier.format("***")
    assert mask(carrier.format("ssh-agent")) == carrier.format("ssh-agent")
