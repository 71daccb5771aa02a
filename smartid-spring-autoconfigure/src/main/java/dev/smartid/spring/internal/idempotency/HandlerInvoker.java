package dev.smartid.spring.internal.idempotency;

import dev.smartid.spring.Idempotent;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.http.HttpStatusCode;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.RequestToViewNameTranslator;
import org.springframework.web.servlet.View;
import org.springframework.web.servlet.ViewResolver;
import org.springframework.web.servlet.support.RequestContextUtils;

/** What the dispatcher servlet does with a handler that is not {@link Idempotent}. */
final class HandlerInvoker {
  private final BeanFactory beans;
  private final SingletonSupplier<List<HandlerAdapter>> adapters;
  private final SingletonSupplier<List<ViewResolver>> resolvers;

  HandlerInvoker(BeanFactory beans, HandlerAdapter except) {
    this.beans = beans;
    this.adapters =
        SingletonSupplier.of(
            () ->
                beans
                    .getBeanProvider(HandlerAdapter.class)
                    .orderedStream()
                    .filter(adapter -> !adapter.equals(except))
                    .toList());
    this.resolvers =
        SingletonSupplier.of(
            () -> beans.getBeanProvider(ViewResolver.class).orderedStream().toList());
  }

  @Nullable ModelAndView invoke(
      HttpServletRequest request, HttpServletResponse response, Object handler) throws Exception {
    return adapters.obtain().stream()
        .filter(adapter -> adapter.supports(handler))
        .findFirst()
        .orElseThrow()
        .handle(request, response, handler);
  }

  /** A page or a redirect is part of the answer, so it cannot wait for the dispatcher. */
  void invokeAndRender(HttpServletRequest request, HttpServletResponse response, Object handler)
      throws Exception {
    ModelAndView result = invoke(request, response, handler);
    if (result == null || result.wasCleared()) {
      return;
    }
    View view =
        result.getView() != null ? result.getView() : resolve(result.getViewName(), request);
    HttpStatusCode status = result.getStatus();
    if (status != null) {
      request.setAttribute(View.RESPONSE_STATUS_ATTRIBUTE, status);
      response.setStatus(status.value());
    }
    view.render(result.getModel(), request, response);
  }

  private View resolve(@Nullable String given, HttpServletRequest request) throws Exception {
    String name =
        given != null
            ? given
            : beans.getBean(RequestToViewNameTranslator.class).getViewName(request);
    for (ViewResolver resolver : resolvers.obtain()) {
      View view =
          name == null
              ? null
              : resolver.resolveViewName(name, RequestContextUtils.getLocale(request));
      if (view != null) {
        return view;
      }
    }
    throw new ServletException("No view has the name '" + name + "'.");
  }
}
