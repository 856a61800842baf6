import pytest

from agent_memory.secrets.masking import mask, mask_command
from conftest import holders

SHA = "4be81fa09c01d2e74be81fa09c01d2e74be81fa0"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("DB_PASSWORD={}", "fake.pw.123"),
        ('{{"api_key": "{}"}}', "abc" + "123def"),
        ("export STRIPE_SECRET_KEY='{}'", "two words"),
        ("postgres://app:{}@db/x", "s3cr3t"),
        ("Authorization: Bearer {}", "abc123" + "def456" + "ghi789"),
        ("use {} for CI", "ghp_" + "a1" * 18),
        ("mysql --password {} db", "Hunter2x99"),
        ("curl -s -u admin:{} localhost", "Hunter2x"),
        ("key {}", "AKIA" + "A1" * 8),
        ("the password is {}", "hunter2x9"),
        ("数据库密码：{}", "abc" + "123456"),
        ("a <private>b <private>c</private> {}</private> d", "nested"),
        ("a <PRIVATE>never closed\n{}", "later"),
        ("-----BEGIN RSA PRIVATE " + "KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "MIIEow"),
    ],
)
def test_secrets_are_masked_and_lines_keep_their_numbers(template, secret):
    text = template.format(secret)
    assert secret not in mask(text) and mask(text).count("\n") == text.count("\n")
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize(
    "text",
    [
        f"commit {SHA}",
        "token_count=4096",
        "MAX_TOKEN=4096 first_pass=3 PASSWORD_HASHER=argon2",
        "access_token: expired after deploy",
        "PASSWORD_FILE=/run/secrets/db",
        "api_key = os.environ['KEY']",
        "password=${DB_PASSWORD}",
        "The secret is patience",
        "Reset the password: ask support for a link",
        "task-runner-with-a-long-name-2",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_a_secret_is_masked_on_disk_and_a_hand_written_one_in_every_output(user):
    user.save("Deploy with DB_PASSWORD=fake.pw.123", f"DB_PASSWORD=fake.pw.123 at {SHA}")
    user("note", "deploy DB_PASSWORD=fake.pw.123")
    user("checkpoint", "--objective", "deploy DB_PASSWORD=fake.pw.123")
    user("remember", "Environment", "deploy DB_PASSWORD=fake.pw.123")
    assert holders(user.workspace, "fake") == []
    user.write("2026-01-02.md", "To deploy, set DB_PASSWORD=fake.pw.123")
    user("build")
    for command in (
        ["before-task", "deploy"],
        ["search", "deploy", "--top", "9"],
        ["search", "--literal", "DB_PASSWORD"],
        ["show", "2026-01-02.md:1"],
        ["context"],
        ["export", "--out", "-"],
        ["distill", "--days", "0"],
    ):
        output = user(*command, now="2030-01-01")
        assert "DB_PASSWORD=[redacted]" in output and "fake" not in output, command
    assert holders(user.store, "fake") == ["2026-01-02.md"]
    assert SHA in user("search", SHA)


@pytest.mark.parametrize(
    "command",
    [
        "mysql -u root -p{} shop",
        "docker login -u ci -p {} registry",
        "sshpass -p '{}' ssh -p 22 host",
        "redis-cli -h cache -a {} ping",
        "gh secret set DEPLOY --body {}",
        "aws configure set aws_secret_access_key {}",
        "psql -c \"ALTER USER a WITH PASSWORD '{}'\"",
        "openssl rsa -passin pass:{} -in a.pem",
        'curl -H "Cookie: session={}" localhost',
        "echo {} | docker login --password-stdin",
    ],
)
def test_a_secret_in_a_command_is_masked_and_the_rest_stays(command):
    assert mask_command(command.format("walrus")).replace("'", "") == command.format("[redacted]").replace("'", "")


@pytest.mark.parametrize(
    "command", ["mkdir -p src", "mysql -P3306 -p shop", "docker run -p 80:80 web", 'docker login -p "$TOKEN"']
)
def test_an_ordinary_flag_is_not_masked(command):
    assert mask_command(command) == command
