"""Django's admin, in which the owner sees all spaces at once. It makes its changes through operations."""

from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

from base.errors import Forbidden, Refusal
from base.paths import path_key
from base.text import counted
from documents.markdown.line_endings import BOM, as_stored
from documents.models import Document, Version
from memory_site.web.frame.errors import refusal_page
from operations.core.operation import Operation, run
from operations.documents import writing
from spaces.access import Access, user_access
from spaces.models import Space

_GIVEN = ("title", "tags", "type", "metadata")


class Site(admin.AdminSite):
    site_header = site_title = "Memory admin"
    index_title = "All spaces"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Redirect to Memory's login page, because Django's own form has no limit on attempts."""
        if self.has_permission(request):
            return HttpResponseRedirect(reverse("admin:index"))
        if request.user.is_authenticated:
            return refusal_page(request, Forbidden("The admin is for the owner alone."))
        return HttpResponseRedirect(reverse("login", query={"next": request.GET.get("next", "/admin/")}))

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return HttpResponseRedirect(reverse("account"))


site = Site()


class EditForm(forms.ModelForm):  # type: ignore[type-arg]
    user: User

    space_name = forms.ModelChoiceField(Space.objects.filter(is_demo=False), label="Space", empty_label=None)
    new_path = forms.CharField(label="Path", widget=forms.TextInput({"size": 80}))
    text = forms.CharField(label="Content", strip=False, widget=forms.Textarea({"rows": 24, "cols": 100}))
    given_fields = forms.JSONField(
        label="Given fields",
        required=False,
        widget=forms.Textarea({"rows": 3, "cols": 100}),
        help_text='Like {"title": "Plan", "tags": ["ops"]}; also type and metadata. '
        "The rest follows the content.",
    )
    opened_version = forms.IntegerField(widget=forms.HiddenInput, initial=0)

    class Meta:
        model = Document
        fields = ()  # No field is the model's own, so the form cannot change a row by itself.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if (document := self.instance).pk:
            self.fields["space_name"].disabled = True
            self.initial = dict(self.initial) | {
                "space_name": document.space_id,
                "new_path": document.path,
                "text": document.content.removeprefix(BOM),
                "given_fields": document.given,
                "opened_version": document.version,
            }

    def clean_given_fields(self) -> dict[str, Any]:
        given = self.cleaned_data["given_fields"] or {}
        if not isinstance(given, dict) or given.keys() - _GIVEN:
            raise forms.ValidationError(f"Give an object with any of {', '.join(_GIVEN)}.")
        return given

    def clean(self) -> None:
        """Try the write and roll it back, so that a refusal shows on the form and nothing typed is lost."""
        if self.errors:
            return
        try:
            with transaction.atomic():
                self.write()
                transaction.set_rollback(True)
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message) from None

    def write(self) -> Document:
        form, stored = self.cleaned_data, self.instance
        access = user_access(self.user, form["space_name"])
        saved = run(
            writing.write,
            access,
            {
                "path": stored.path or form["new_path"],
                "content": as_stored(form["text"], like=stored.content),
                "expected_version": form["opened_version"],
                "derive": [name for name in _GIVEN if name not in form["given_fields"]],
                **form["given_fields"],
            },
        )
        if stored.pk and form["new_path"] != stored.path:
            saved = run(
                writing.edit, access, {"path": saved.path, "operation": "move", "to": form["new_path"]}
            )
        return access.query(Document).get(key=path_key(saved.path))


@admin.register(Document, site=site)
class DocumentAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = EditForm
    list_display = ("path", "title", "space", "shelf", "version", "updated_by", "updated_at")
    list_filter = ("shelf", "kind", ("space", admin.RelatedOnlyFieldListFilter))
    search_fields = ("path", "title")
    ordering = ("space", "key")
    actions = ("restore",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        return Document.objects.filter(space__is_demo=False).select_related("space").defer("content")

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = cast(
            type[EditForm], super().get_form(request, obj, change, **kwargs)
        )  # A new class each time.
        form.user = cast(User, request.user)
        return form

    def save_model(self, request: HttpRequest, obj: Document, form: EditForm, change: bool) -> None:
        vars(obj).update(vars(form.write()))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed = [f"{document.path} goes to the trash, with its history" for document in objs]
        return listed, {"documents": len(listed)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Document) -> None:
        self._run_on_each(request, writing.delete, [obj] * (not obj.trashed))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Document]) -> None:
        self._run_on_each(
            request, writing.delete, [document for document in queryset if not document.trashed]
        )

    @admin.action(description="Restore selected documents from the trash")
    def restore(self, request: HttpRequest, queryset: QuerySet[Document]) -> None:
        done = self._run_on_each(
            request, writing.restore, [document for document in queryset if document.trashed]
        )
        self.message_user(request, f"Restored {counted(done, 'document')}.")

    def _run_on_each(
        self, request: HttpRequest, operation: Operation[Any, Any], chosen: list[Document]
    ) -> int:
        done, accesses = 0, dict[Space, Access]()
        for document in chosen:
            if document.space not in accesses:
                accesses[document.space] = user_access(cast(User, request.user), document.space)
            try:
                run(operation, accesses[document.space], {"path": document.path})
                done += 1
            except Refusal as refusal:
                self.message_user(request, refusal.message, messages.ERROR)
        return done


@admin.register(Version, site=site)
class VersionAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """A read-only list of versions, because history is never edited."""

    fields = list_display = ("path", "number", "action", "actor", "space", "at")
    list_filter = ("action",)
    search_fields = ("path",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Version]:
        return Version.objects.filter(space__is_demo=False).select_related("actor", "space").defer("reversal")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
