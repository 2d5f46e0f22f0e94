import pytest

from base.secrets import redact_secrets, secret_warnings

# They are put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Zk2Lm9Xw4Rt8Vb1Nc6Hj3Pd5Fs0GyAeUiOo4Kx9Tz2Wn7Mb"
BODY = "\n".join([RANDOM + "+/"] * 3)
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    "secret",
    [
        "AKIA" + RANDOM[:16].upper(),
        "ghp_" + RANDOM[:36],
        "github_pat_" + RANDOM + "_" + RANDOM,
        "glpat-" + RANDOM[:20],
        "AIza" + RANDOM[:35],
        "xoxb-" + "1234567890-" * 2 + RANDOM[:24],
        "https://hooks.slack.com/services/T0123/B0123/" + RANDOM[:24],
        "sk-ant-api03-" + RANDOM + "-" + RANDOM,
        "sk-proj-" + RANDOM,
        "rk_live_" + RANDOM,
        "hf_" + RANDOM[:34],
        "npm_" + RANDOM[:36],
        f"SG.{RANDOM[:22]}.{RANDOM[:43]}",
        "pypi-AgEIcHlwaS5vcmc" + RANDOM * 20,
        f"eyJhbGciOiJIUzI1NiJ9.eyJ{RANDOM}.{RANDOM}",
        f"eyJhbGciOiJIUzI1NiJ9.eyJ{RANDOM * 30}.{RANDOM}",
        "mem_" + "0a" * 16,
        "mem_oauth_" + "0a" * 24,
        f"{BEGIN}\n{BODY}\nAb==\n{END}",
        f"{BEGIN}\n{BODY}\n{END}".replace("\n", "\\n"),
        f"{BEGIN}\n{BODY}",
    ],
    ids=lambda secret: secret[:14],
)
def test_a_secret_of_a_known_format_goes_whole(secret):
    assert redact_secrets(f"Größe: use {secret}. Then go on.") == "Größe: use [redacted]. Then go on."
    assert len(secret_warnings(f"Use {secret}")) == 1


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db:5432/shop", "hunter"),
        ("redis://:{}@cache", "p@ss!w:rd"),
        ("curl -H 'Authorization: Bearer {}' x", RANDOM),
        ("authorization: Basic {}", "dXNlcjpwYXNz"),
        ("PORT=1\nDB_PASSWORD={}\nDEBUG=1", "hunter"),
        ("DB_PASS={}", "p&ss#(1"),
        ("export STRIPE_KEY='{}' # live", "two words here"),
        ("SECRET_KEY_BASE={}", "0a" * 20),
        ("AWS_SECRET_ACCESS_KEY={}", "/" + RANDOM[:39]),
        ("aws_secret_access_key = {}", RANDOM[:40]),
        ("PGPASSWORD={} psql", "letmein"),
        ("mysql --password={} shop", "hunter22"),
        ("mysql -u root -p{} shop", "MyS3cretPw1"),
        ("psql --password {} shop", "Pg5ecret991x"),
        ("docker login -u me -p {} example.test", "DockPw12345x"),
        ("sshpass -p '{}' ssh box", "letmein"),
        ("curl -s -u admin:{} http://box.test", "CurlPw98765"),
        ("curl -H 'Cookie: {}' http://box.test", "sessionid=k3j4h5g6f7d8; theme=dark"),
        ("  POSTGRES_PASSWORD: {}\n  PORT: 5432", "postgrespw"),
        ("password: {}", "correcthorsebattery"),
        ("HEROKU_API_KEY={}", "550e8400-e29b-41d4-a716-446655440000"),
        ('{{"apiKey": "{}", "a": 1}}', RANDOM[:20]),
        ('{{\\"password\\": \\"{}\\"}}', "hunter22"),
        ('password = "{}"', "correcthorse"),
        ("  password: {}\n  user: app", "hunter22"),
        ("https://a.test/?access_token={}&page=2", RANDOM),
    ],
)
def test_a_secret_that_its_place_gives_away_goes_and_its_place_stays(text, secret):
    redacted = text.format("[redacted]")
    assert redact_secrets(text.format(secret)) == redacted
    assert (redact_secrets(redacted), secret_warnings(redacted)) == (redacted, [])


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8, see 550E8400-E29B-41D4-A716-446655440000.",
        "COMMIT=9fceb02d0ae598e95dc970b74767f19372d61af8\nPORT=8000\nMAX_TOKENS=100000000\nPWD=/home/me",
        'password = request.form["password"]',
        "connect(password=password, token=self.token2, api_key=get_key(1))",
        "mysql -u root -p shop; mkdir -p a/b/c; docker run -p 8000:8000 -u 1000:1000 app; curl -u me:$PW x",
        "docker login --password-stdin; pass --password option to it; DB_PASSWORD: str",
        'SECRET_KEY=os.environ["SECRET_KEY"]',
        "API_KEY=$KEY DB_PASSWORD=${PASSWORD} TOKEN=<token> GH_TOKEN=your-token-here SECRET=",
        "PASSWORD_FILE=secrets.txt PRIMARY_KEY=id TOKEN_TTL=360000000 PASSWORD_MIN_LENGTH=8",
        "if password == 'something': secret: string; token: Optional[str]",
        '{"password": "Password", "key": "user1234567890", "token": "identifier"}',
        "The secret: patience. Reset your password: follow the link. The bearer of responsibilities.",
        "Authorization: Bearer $TOKEN, or Bearer authentication",
        "http://localhost:8000/@me, ssh://git@host:22/a and postgres://app:${PASSWORD}@db",
        "A task-management-for-all-the-team-members note on AbstractSingletonProxyFactoryBean",
    ],
)
def test_hashes_code_and_prose_stay(text):
    assert (redact_secrets(text), secret_warnings(text)) == (text, [])


def test_only_a_new_secret_is_warned_of():
    old, new = ("ghp_" + part * 18 for part in ("a1", "b2"))
    assert secret_warnings(f"Now {old}\nMore", before=f"Use {old}") == []
    assert "GitHub token" in secret_warnings(f"Use {old}\n{new}", before=f"Use {old}")[0]
