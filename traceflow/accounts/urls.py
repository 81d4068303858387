from django.contrib.auth import views as auth
from django.urls import path

from traceflow.accounts import views

urlpatterns = [
    path("login/", views.Login.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(template_name="accounts/password.html", success_url="/"),
        name="password_change",
    ),
    path("password/reset/", views.AskForReset.as_view(), name="password_reset"),
    path("password/reset/<uidb64>/<token>/", views.Reset.as_view(), name="password_reset_confirm"),
    path("invitations/<secret>/", views.accept_invitation, name="invitation"),
    path("email/", views.email, name="email"),
    path("email/choices/", views.email_choices, name="email_choices"),
    path("email/confirm/<token>/", views.confirm_email, name="confirm_email"),
    path("tenant/", views.switch_tenant, name="switch_tenant"),
]
