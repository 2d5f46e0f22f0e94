"""The root of Django's URL patterns, with the addresses of OAuth and the error pages."""

from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.generic import RedirectView

from memory_site.api.monitoring import metrics
from memory_site.oauth import consent, endpoints
from memory_site.web.frame import errors

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("memory_site.api.urls")),
    path("metrics", metrics),
    path("favicon.ico", RedirectView.as_view(url=f"{settings.STATIC_URL}icon.svg")),
    re_path(r"^\.well-known/oauth-protected-resource(?P<path>/.+)?/?\Z", endpoints.resource_metadata),
    path(".well-known/oauth-authorization-server", endpoints.server_metadata),
    path("oauth/authorize", consent.authorize, name="oauth_authorize"),
    path("oauth/register", endpoints.register, name="oauth_register"),
    path("oauth/token", endpoints.token, name="oauth_token"),
    path("oauth/revoke", endpoints.revoke, name="oauth_revoke"),
    path("", include("memory_site.web.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
