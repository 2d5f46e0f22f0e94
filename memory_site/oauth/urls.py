"""The addresses of OAuth's endpoints and of the consent page."""

from django.urls import path, re_path

from memory_site.oauth import consent, endpoints

urlpatterns = [
    re_path(r"^\.well-known/oauth-protected-resource(?P<path>/.+)?/?\Z", endpoints.resource_metadata),
    path(".well-known/oauth-authorization-server", endpoints.server_metadata),
    path("oauth/authorize", consent.authorize, name="oauth_authorize"),
    path("oauth/register", endpoints.register, name="oauth_register"),
    path("oauth/token", endpoints.token, name="oauth_token"),
    path("oauth/revoke", endpoints.revoke, name="oauth_revoke"),
]
