"""The root of Django's URL patterns, and the error pages."""

from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from memory_site.api.monitoring import metrics
from memory_site.web.frame import errors

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("memory_site.api.urls")),
    path("metrics", metrics),
    path("favicon.ico", RedirectView.as_view(url=f"{settings.STATIC_URL}icon.svg")),
    path("", include("memory_site.oauth.urls")),
    path("", include("memory_site.web.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
