from django.urls import path

from integrations.chat import views

app_name = "chat"
urlpatterns = [
    path("", views.links, name="links"),
    path("<int:link_id>/unlink/", views.unlink, name="unlink"),
]
