"""Django's settings, derived from the environment variables in `config.py`."""

from pathlib import Path
from urllib.parse import urlsplit

from base.limits import MAX_REQUEST_BYTES
from memory_site.config import read_config
from memory_site.storage.data_folder import open_data_folder, stored_secret
from memory_site.storage.databases import database_settings

# The other apps read their settings here, as `settings.MEMORY.max_versions`.
MEMORY = read_config()
open_data_folder(MEMORY.data_dir)

SECRET_KEY = MEMORY.secret_key or stored_secret(MEMORY.data_dir)
DEBUG = False
USE_I18N = False
TIME_ZONE = "UTC"

DATABASES = {"default": database_settings(MEMORY)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular_sidecar",  # It holds the files of Swagger UI, for /api/docs.
    "spaces",
    "search",
    "documents",
    "attachments",
    "journal",
    "projects",
    "dismissals",
    "ledger",
    "memory_site",
]

MIDDLEWARE = [
    "memory_site.api.middleware.rest_shortcut",  # What follows is for pages alone.
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "memory_site.web.frame.security.page_headers",
    "memory_site.web.frame.zones.in_readers_zone",
    "memory_site.web.frame.repeats.AnswerOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "memory_site.urls"
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES
REST_FRAMEWORK = {"UNAUTHENTICATED_USER": None}

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *MEMORY.allowed_hosts]
if MEMORY.public_url:
    ALLOWED_HOSTS.append(urlsplit(MEMORY.public_url).hostname or "")
    CSRF_TRUSTED_ORIGINS = [MEMORY.public_url]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = MEMORY.public_url.startswith("https:")
if SESSION_COOKIE_SECURE:
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SILENCED_SYSTEM_CHECKS = [
        "security.W008",  # The proxy redirects to https. From behind it, a redirect could loop for ever.
        "security.W005",  # Other names under the domain are not ours to force onto https,
        "security.W021",  # and browsers' preload lists require that.
    ]
# Cookies are shared between ports, so Django's usual names would clash with other servers on localhost.
SESSION_COOKIE_NAME = "memory_session"
CSRF_COOKIE_NAME = "memory_csrf"
CSRF_FAILURE_VIEW = "memory_site.web.frame.errors.stale_form"
SESSION_COOKIE_AGE = 30 * 24 * 3600
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

LOGIN_URL = "/login"
AUTHENTICATION_BACKENDS = ["spaces.passwords.Logins"]
# It hashes with SHA-256 first, because bcrypt alone reads no more than 72 bytes.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.BCryptSHA256PasswordHasher"]

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["memory_site.web.frame.template_tags", "memory_site.web.documents.template_tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # Spares everyone `collectstatic`.
