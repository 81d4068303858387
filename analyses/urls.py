from django.urls import path

from analyses import views

app_name = "analyses"
urlpatterns = [
    path("", views.saved, name="list"),
    path("new/", views.new, name="new"),
    path("<uuid:analysis_id>/", views.detail, name="detail"),
    path("<uuid:analysis_id>/edit/", views.edit, name="edit"),
]
