"""The pages for setting the first password, logging in and out, and switching to another space."""

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_POST

from base.errors import InvalidArgument, RateLimited, Refusal
from memory_site.web.frame.errors import refusal_page
from memory_site.web.frame.visits import GET_AND_POST, POST, Visit, page, remember_space
from spaces import passwords
from spaces.users import owner_is_alone


@require_http_methods(list(GET_AND_POST))
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        passwords.check_setup_secret(secret)
        if request.method != "POST":
            return render(request, "login/setup.html")
        auth.login(request, passwords.finish_setup(secret, password=new_password(request)))
    except InvalidArgument as refusal:
        return render(request, "login/setup.html", {"problem": refusal.message})
    except Refusal as refusal:
        return refusal_page(request, refusal)
    return HttpResponseRedirect(reverse("home"))


@require_http_methods(list(GET_AND_POST))
def login(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        if request.user.is_authenticated:
            return HttpResponseRedirect(next_address(request, otherwise=reverse("home")))
        return _login_page(request)
    name, password = request.POST.get("username", ""), request.POST.get("password", "")
    try:
        user = passwords.check_login(name, password, address=client_address(request))
    except Refusal as refusal:
        return _login_page(request, refusal)
    auth.login(request, user)
    request.session.clear_expired()
    return HttpResponseRedirect(next_address(request, otherwise=reverse("home")))


@require_POST
def logout(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return HttpResponseRedirect(reverse("login"))


@page(methods=POST)
def switch_space(visit: Visit) -> HttpResponse:
    """Open the space that the form's `in_space` names. Only the pages of 0.1.0 send this."""
    remember_space(response := visit.redirect("home"), visit.access.space.pk)
    return response


def new_password(request: HttpRequest) -> str:
    password = request.POST.get("password", "")
    if request.POST.get("again", password) != password:
        raise InvalidArgument("The two passwords differ. Type them again.")
    return password


def next_address(request: HttpRequest, *, otherwise: str) -> str:
    """Return the address in the request's `next` field, if it is one of Memory's own pages."""
    address = request.POST.get("next") or request.GET.get("next", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, allowed_hosts=None)
    return address if is_ours else otherwise


def client_address(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR", ""))


def _login_page(request: HttpRequest, refusal: Refusal | None = None) -> HttpResponse:
    context = {
        "needs_setup": passwords.setup_secret() is not None,
        "asks_for_name": not owner_is_alone(),
        "has_demo": settings.MEMORY.demo,
        "next": next_address(request, otherwise=""),
        "problem": refusal and refusal.message,
    }
    response = render(request, "login/login.html", context)
    if isinstance(refusal, RateLimited):
        response.status_code = refusal.status
        response["Retry-After"] = refusal.headers["Retry-After"]
    return response
