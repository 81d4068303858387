from django.urls import path

from incidents.reliability import views

app_name = "reliability"
urlpatterns = [
    path("", views.plot, name="plot"),
    path("<slug:name>/", views.plot, name="plot"),
    path("<slug:name>/<int:bar>/", views.records, name="records"),
    path("<slug:name>/left-out/", views.records, name="records"),
    path("<slug:name>/planned/", views.records, {"planned": True}, name="planned"),
]
